// The part of the address after #. Several modules keep their own keys there.

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * A key whose value is undefined is removed. The Back button returns from a new place to the one before it.
 * @param {Record<string, string | number | undefined>} changes
 * @param {boolean} [isNewPlace]
 */
export function writeAddress(changes, isNewPlace) {
  const keys = readAddress();
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined) keys.delete(key);
    else keys.set(key, String(value));
  }
  // A notebook's frame has no address of its own.
  if (location.protocol === 'about:' || String(keys) === String(readAddress())) return;
  const address = new URL(location.href);
  address.hash = String(keys);
  if (isNewPlace) history.pushState(null, '', address);
  else history.replaceState(null, '', address);
}
