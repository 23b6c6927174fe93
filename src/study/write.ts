import type { DisplayUnits } from '../drilling/display-units.js';
import { InputError } from '../errors.js';
import { writeOutput } from '../ingest/files/output.js';
import { renderDocument } from '../web/document.js';
import { studyDocument } from './report/report.js';
import type { Study } from './results.js';

const HTML_EXTENSION = /\.html?$/i;

export interface StudyFiles {
  html: string;
  json: string;
  /** The finished fits, from which a later run resumes. */
  fits: string;
}

/** The files of a study whose report is to be `html`. */
export function studyFiles(html: string): StudyFiles {
  if (!HTML_EXTENSION.test(html)) throw new InputError(`The report is HTML. Name it NAME.html, not ${html}.`);
  return { html, json: html.replace(HTML_EXTENSION, '.json'), fits: html.replace(HTML_EXTENSION, '.fits.jsonl') };
}

/** Writes the results and the report. `inputs` are files that they must not replace. */
export async function writeStudy(
  study: Study,
  { html, json }: StudyFiles,
  inputs: readonly string[],
  units: DisplayUnits,
): Promise<void> {
  const write = (path: string, text: string): Promise<void> =>
    writeOutput(path, inputs, (file) => file.write(Buffer.from(text)));
  await write(json, `${JSON.stringify(study)}\n`);
  await write(html, renderDocument(studyDocument(study, units)));
}
