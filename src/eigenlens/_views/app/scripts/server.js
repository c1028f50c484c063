// What the page asks of the server, and the shapes of the answers. screens.py and its neighbours build them.

import { byId } from "explorer/dom.js";

/**
 * @typedef {Record<string, unknown>} Changes Options by name. `null` is an option's default. A remedy
 *   may also list, under `unset`, the options to take back first.
 * @typedef {{label: string, changes: Changes}} Remedy
 * @typedef {{level: "info" | "warning" | "refusal", text: string, remedies: Remedy[], hasSubjects?: boolean}} Message
 * @typedef {{lead: string, text: string, style: string, remedies: Remedy[]}} Statement
 * @typedef {{key: string, title: string, statements: Statement[]}} Topic
 * @typedef {{columns: string, rows: string, only: string}} Search
 *
 * @typedef {{open: string[]} | {example: string} | {metadata: string | null} | {set: Changes} | {mend: Changes}
 *   | {columns: number[] | Search, role: string} | {rows: number[] | Search, role: string}} Change
 *
 * @typedef {object} Menu
 * @property {string} option
 * @property {string} label
 * @property {string} reason Why one of the entries is recommended.
 * @property {{label: string, set: Changes, isChosen: boolean, isRecommended: boolean}[]} entries
 *
 * @typedef {{option: string, kind: "check" | "text" | "number" | "list", label: string, value: unknown}} Field
 *
 * @typedef {object} Loadings
 * @property {string} title
 * @property {string} remark
 * @property {boolean} hasLessons
 * @property {string[]} components
 * @property {{name: string, values: (number | null)[], salient: boolean[]}[]} lines
 *
 * @typedef {object} Result
 * @property {string} headline
 * @property {boolean} hasRows
 * @property {Topic[]} topics
 * @property {{name: string, title: string, share: number, kept: boolean}[]} scree
 * @property {Loadings[]} loadings
 *
 * @typedef {object} View All that is shown of a step, apart from the table's cells and the explorer.
 * @property {string[]} files
 * @property {string | null} metadata
 * @property {string[]} sheets
 * @property {string | null} sheet
 * @property {boolean} hasTable False if the file could not be read.
 * @property {Message[]} notes
 * @property {{menus: Menu[], folded: {title: string, fields: Field[]}[]}} choices
 * @property {string} command
 * @property {string} python
 * @property {string} rowList The name of the file of rows that the command needs, if it needs one.
 * @property {Result | null} result
 * @property {Message} [refusal]
 * @property {boolean} [isPending] The table is here, and its fit is on its way.
 *
 * @typedef {{position: number, role: string, why: string, notes: number[]}} Line A row or a column.
 * @typedef {Line & {label: string}} Row
 * @typedef {Line & {name: string, isText: boolean, nGaps: number, bars: number[], extent: string}} Heading
 *
 * @typedef {object} Window
 * @property {[number, number]} size How many rows and columns the search lists.
 * @property {[number, number]} whole How many the table has, apart from its labels.
 * @property {[number, number]} start
 * @property {Heading | null} label
 * @property {(Heading & {cells: string[], gaps: number[]})[]} columns
 * @property {Row[]} rows
 *
 * @typedef {(label: string, share: number | null) => void} Reporter
 * @typedef {{signal: AbortSignal, report: Reporter}} Watch
 */

/** @type {{step: string | null, largestUpload: number}} */
export const settings = JSON.parse(byId("settings").textContent);
const LANGUAGE = `lang=${document.documentElement.lang}`;

export class Refusal extends Error {
  /** @param {Message} reason */
  constructor(reason) {
    super(reason.text);
    this.reason = reason;
  }
}

export class Stopped extends Error {}

/**
 * @param {string} address
 * @param {RequestInit} request
 */
async function reached(address, request) {
  const response = await fetch(address, request);
  if (!response.ok) throw new Stopped();
  return response;
}

export const isAlive = () => reached("alive", {}).then(Boolean, () => false);

/**
 * The answers of a job, as they come. Aborting the signal cancels the job.
 * @param {string} job
 * @param {object} asked
 * @param {Partial<Watch>} watch
 * @returns {AsyncGenerator<any>}
 */
export async function* answers(job, asked, { signal, report } = {}) {
  let [rest, hasAnswered] = ["", false];
  try {
    const { body } = await reached(`${job}?${LANGUAGE}`, {
      method: "POST",
      body: JSON.stringify(asked),
      signal,
    });
    const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      const lines = part.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const answer of lines.map((line) => JSON.parse(line))) {
        signal?.throwIfAborted();
        if (answer.refusal) throw new Refusal(answer.refusal);
        hasAnswered ||= !answer.progress;
        if (answer.progress) report?.(answer.progress.label, answer.progress.share);
        else yield answer;
      }
    }
  } catch (error) {
    throw error instanceof TypeError ? new Stopped() : error; // as `fetch` reports a broken connection
  }
  if (!hasAnswered) throw new Stopped();
}

/**
 * The one answer of a job.
 * @param {string} job
 * @param {object} asked
 * @param {Partial<Watch>} [watch]
 */
export async function ask(job, asked, watch) {
  let last;
  for await (const answer of answers(job, asked, watch)) last = answer;
  watch?.signal?.throwIfAborted();
  return last;
}

/**
 * Sends a file, and gives its key. Unlike `fetch`, XMLHttpRequest tells how far it has got.
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(share: number) => void} report
 * @returns {Promise<string>}
 */
export function upload(file, signal, report) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `uploads?${LANGUAGE}&${new URLSearchParams({ name: file.name })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => report(loaded / total);
    request.onload = () => {
      const { upload, refusal } = request.response ?? {};
      if (upload) resolve(upload);
      else reject(refusal ? new Refusal(refusal) : new Stopped());
    };
    request.onerror = () => reject(new Stopped());
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
