// Follows Emscripten's loader in the worker's script. It answers one request at a time.
/* global loadModel */
const PROGRESS_INTERVAL_MS = 100;
let model;
let toldAt = 0;

function tellProgress(share) {
  if (performance.now() - toldAt < PROGRESS_INTERVAL_MS) return;
  toldAt = performance.now();
  postMessage({ share });
}

addEventListener('message', async ({ data: { wasm, files, path, gpu, settings, sizes } }) => {
  try {
    model ??= await loadModel({ wasmBinary: wasm, tellProgress });
    files.forEach(({ name, content }) => model.FS.writeFile(name, content));
    const types = ['string', 'string', 'string', 'number', 'number', 'number'];
    const answer = model.ccall('playground_simulate', 'string', types, [path, gpu, settings.join('\n'), ...sizes]);
    files.forEach(({ name }) => model.FS.unlink(name));
    postMessage({ answer });
  } catch {
    postMessage({ hasCrashed: true });
  }
});
