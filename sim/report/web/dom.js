// All text goes in as text nodes, so that names and source are never read as markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(typeof child === 'number' ? String(child) : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {Element} element @param {...(Child | Child[])} children */
export function refill(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

/** @param {number} width @param {number} height @param {string} description @param {...(Child | Child[])} children */
export function drawing(width, height, description, ...children) {
  return svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': description }, ...children);
}

/** @param {number} x @param {number} y @param {string | number} text @param {string} [classes] */
export function label(x, y, text, classes) {
  return svg('text', { x, y, class: classes }, text);
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} classes */
export function box(x, y, width, height, classes) {
  return svg('rect', { x, y, width, height, rx: Math.min(4, height / 4, width / 4), class: classes });
}

/** @param {Child | Child[]} text @param {() => void} action @param {Attributes} [attributes] */
export function button(text, action, attributes = {}) {
  const element = html('button', { type: 'button', ...attributes }, text);
  element.addEventListener('click', action);
  return element;
}

/**
 * @param {string} title
 * @param {[number, string][]} choices
 * @param {number} chosen
 * @param {(value: number) => void} action
 */
export function chooser(title, choices, chosen, action) {
  const select = html('select', { 'aria-label': title, id: `choose-${title.toLowerCase()}` },
    choices.map(([value, text]) => html('option', { value, selected: value === chosen }, text)));
  select.addEventListener('change', () => action(Number(select.value)));
  return html('label', {}, title, ' ', select);
}

/** @param {string} title @param {...(Child | Child[])} children */
export function card(title, ...children) {
  return html('section', { class: 'card', 'aria-label': title }, html('h2', {}, title), ...children);
}

/** @param {...(Child | Child[])} children */
export function note(...children) {
  return html('p', { class: 'note' }, ...children);
}

/** @param {string[]} titles @param {HTMLElement[]} rows @param {string} [classes] */
export function table(titles, rows, classes) {
  const heads = titles.map((title) => html('th', { scope: 'col' }, title));
  return html('table', { class: classes }, html('thead', {}, html('tr', {}, heads)), html('tbody', {}, rows));
}

/** @param {(Child | Child[])[]} cells @param {Attributes} [attributes] */
export function tableRow(cells, attributes = {}) {
  return html('tr', attributes, cells.map((cell) => html('td', {}, cell)));
}

/** Whether the key goes to a field that takes text. @param {KeyboardEvent} event */
export function isTyping({ target }) {
  return target instanceof Element && target.matches('select, textarea, input:not([type=range])');
}

/**
 * A click or an arrow key chooses a row. The Tab key stops at one row, and chooses nothing.
 * @param {HTMLElement[]} rows
 * @param {(index: number) => void} choose
 */
export function makeWalkable(rows, choose) {
  rows.forEach((row, index) => {
    row.addEventListener('click', () => choose(index));
    row.addEventListener('keydown', (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (step === undefined || !rows[index + step]) return;
      event.preventDefault();
      choose(index + step);
      rows[index + step].focus();
    });
  });
}

/** @param {HTMLElement[]} rows @param {HTMLElement | undefined} chosen */
export function markChosen(rows, chosen) {
  for (const row of rows) {
    row.classList.toggle('chosen', row === chosen);
    row.tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
  }
}

/** Scrolls only the list that holds the element, and only if it is out of sight. @param {HTMLElement} element */
export function reveal(element) {
  const list = element.closest('.scrolls');
  if (!list) return;
  const offset = element.getBoundingClientRect().top - list.getBoundingClientRect().top;
  if (offset < 40 || offset > list.clientHeight - 30) list.scrollTop += offset - list.clientHeight / 3;
}
