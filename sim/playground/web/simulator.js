// The model, in a worker.
/** @import {Run} from '../../report/web/types.js' */
import { bytesOf, content } from './content.js';

/** @typedef {{files: {name: string, content: Uint8Array | string}[], path: string, gpu: string, settings: string[], sizes: number[]}} Request */

const script = URL.createObjectURL(new Blob([content.worker], { type: 'text/javascript' }));
const wasm = bytesOf('smsim.wasm');
/** @type {Worker | undefined} */
let worker;
/** @type {(() => void) | undefined} */
let abandon;

export function cancel() {
  if (!abandon) return;
  worker?.terminate();
  worker = undefined;
  abandon();
  abandon = undefined;
}

/**
 * Cancels any run that is under way. Gives nothing if this one is cancelled in its turn.
 * @param {Request} request
 * @param {(share: number) => void} showProgress
 * @returns {Promise<Run | undefined>}
 */
export function simulate(request, showProgress) {
  cancel();
  const own = worker ?? new Worker(script);
  own.postMessage({ ...request, wasm: worker ? undefined : wasm });
  worker = own;
  return new Promise((resolve, reject) => {
    abandon = () => resolve(undefined);
    own.onmessage = ({ data: { share, answer, hasCrashed } }) => {
      if (share !== undefined) return showProgress(share);
      const run = hasCrashed ? { error: 'The browser ran out of memory. Choose a smaller GPU or input, or use `smsim run`.' } : JSON.parse(answer);
      if (run.error) reject(new Error(run.error));
      else resolve(run);
      if (hasCrashed) cancel();
      abandon = undefined;
    };
  });
}
