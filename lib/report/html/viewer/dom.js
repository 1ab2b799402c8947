/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * Children that are strings become text, never markup.
 * @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement}
 */
export const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/** @type {(value: number, digits: number) => string} */
export const significant = (value, digits) => String(Number(value.toPrecision(digits)));
