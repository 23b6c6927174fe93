/** Every command, in the order that `--help` lists them. Each has a module of its name in `commands/`. */
export const COMMANDS: Record<string, string> = {
  demo: 'run a whole simulated rig, with nothing else installed',
  inspect: 'show what a log holds and how it is read',
  convert: 'write a log as canonical CSV or LAS',
  train: 'train a model on past wells',
  predict: 'replay a log, and write the forecasts that the rig would have published',
  evaluate: 'score models on wells that they did not learn from',
  tune: "search for a model's best settings",
  simulate: 'serve a log, or simulated drilling, as Modbus, MQTT or WITS0',
  check: 'validate a gateway config',
  run: 'run the gateway',
  export: "write the rig's stored data as CSV or LAS",
  report: "write an HTML report of a well, from a log or the rig's store",
  keygen: 'make a key pair for signing releases',
  release: 'send a model to rigs',
  rollback: 'return rigs to an earlier model',
  fleet: "list every rig's model and health",
};
