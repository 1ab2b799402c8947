// JSON-RPC with the frame's parent, as MCP Apps has it. Its own library is five times our page.

const METHOD_NOT_FOUND = -32601;

const waiting = new Map();
let lastId = 0;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/** @type {(method: string, params?: object) => void} */
export const notify = (method, params = {}) => post({ method, params });

/** @type {(method: string, params: object) => Promise<object>} */
export const request = (method, params) =>
  new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    post({ id: lastId, method, params });
  });

/** @type {(handlers: Record<string, (params: object) => unknown>) => void} By method. */
export const listen = (handlers) =>
  addEventListener("message", async ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params = {}, result, error } = data;
    if (method === undefined) {
      if (error) waiting.get(id)?.reject(new Error(error.message));
      else waiting.get(id)?.resolve(result);
      waiting.delete(id);
      return;
    }
    await handlers[method]?.(params);
    if (id === undefined) return;
    if (handlers[method]) post({ id, result: {} });
    else post({ id, error: { code: METHOD_NOT_FOUND, message: `${method} is not known` } });
  });
