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

/**
 * Undefined where the browser keeps nothing, as in a private window or a chat's frame.
 * @type {<T>(use: () => T) => T | undefined}
 */
export const withStorage = (use) => {
  try {
    return use();
  } catch {
    return undefined;
  }
};

/** @type {(error?: Error) => void} Without one, it takes the last away. */
export const showError = (error) => {
  byId("viewer-error").hidden = !error;
  byId("viewer-error").textContent = error?.message ?? "";
};
