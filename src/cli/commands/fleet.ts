import type { Command } from 'commander';
import { HORIZONS_M } from '../../features/horizons.js';
import { type FleetRig, listFleet } from '../../update/office/fleet.js';
import { clearUploads } from '../../update/office/uploads.js';
import { addBrokerOptions, type BrokerFlags, withOffice } from '../office/broker.js';
import { stateInWords } from '../office/issue.js';
import { type JsonFlag, jsonOption, printResult } from '../options.js';
import { alignedLines, printable } from '../terminal.js';

const SCORED_HORIZON_M = 10;
const HEADER = ['rig', 'link', 'model', 'provider', 'backlog', `score ${SCORED_HORIZON_M} m`, 'update'];

function cellsOf({ rig, online, model, provider, backlog, score, update }: FleetRig): string[] {
  const link = online === null ? 'never seen' : online ? 'online' : 'offline';
  const ratio = score?.error_ratio[HORIZONS_M.indexOf(SCORED_HORIZON_M)];
  const other = update?.model && update.model !== model ? `${update.model} ` : '';
  const cells = [rig, link, model, provider, backlog, ratio?.toFixed(2), update && other + stateInWords(update)];
  return cells.map((cell) => String(cell ?? '-'));
}

function notesOf({ model, update, waiting_release, problems }: FleetRig): string[] {
  const others = update?.held.filter((id) => id !== model) ?? [];
  return [
    ...(update?.also_refused ? [`another release was refused: ${update.also_refused.reason}`] : []),
    ...(waiting_release ? [`release ${waiting_release} is on the broker`] : []),
    ...(others.length > 0 ? [`also holds ${others.join(', ')}`] : []),
    ...problems,
  ];
}

function tableOf(rigs: FleetRig[]): string {
  if (rigs.length === 0) return 'No rig has reported to this broker, or this user may not read rigcast/+/status.';
  const [header, ...lines] = alignedLines([HEADER, ...rigs.map(cellsOf)]);
  return [header, ...rigs.flatMap((rig, i) => [lines[i], ...notesOf(rig).map((note) => `  ${printable(note)}`)])].join(
    '\n',
  );
}

async function fleet(flags: BrokerFlags & JsonFlag & { clean?: boolean }): Promise<void> {
  const rigs = await withOffice(flags, async (office) => {
    if (flags.clean) console.error(`Cleared ${await clearUploads(office)} bundles from the broker.`);
    return listFleet(office);
  });
  printResult(flags, { rigs }, tableOf(rigs));
}

export function define(command: Command): void {
  command
    .option('--clean', 'also clear from the broker the bundles that no rig has yet to fetch')
    .addOption(jsonOption());
  addBrokerOptions(command, true).action(fleet);
}
