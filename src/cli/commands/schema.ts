import { Argument, type Command } from 'commander';
import { jsonSchemaText, SCHEMA_NAMES, type SchemaName } from '../../gateway/json-schemas.js';
import { jsonOption } from '../options.js';

export function define(command: Command): void {
  command
    .addArgument(new Argument('<name>', 'the config, or a topic').choices(SCHEMA_NAMES))
    // The output is JSON either way.
    .addOption(jsonOption().hideHelp())
    .action((name: SchemaName) => void process.stdout.write(jsonSchemaText(name)));
}
