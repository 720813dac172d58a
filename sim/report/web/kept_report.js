// The report that was last opened beside another. A page cannot open a file by itself, so the browser keeps it for a reload.

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function outcomeOf(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
  });
}

async function shelf() {
  const request = indexedDB.open('smsim');
  request.addEventListener('upgradeneeded', () => request.result.createObjectStore('reports'));
  return (await outcomeOf(request)).transaction('reports', 'readwrite').objectStore('reports');
}

/** Both of these do nothing in a browser that allows no storage. @param {string} name @param {string} text */
export function keepReport(name, text) {
  return shelf().then((reports) => {
    reports.clear();
    return outcomeOf(reports.put(text, name));
  }).catch(() => undefined);
}

/** @param {string} name @returns {Promise<string | undefined>} */
export function keptReport(name) {
  return shelf().then((reports) => outcomeOf(reports.get(name))).catch(() => undefined);
}
