// In a module of its own, so that it is loaded only for a text that needs it.
import unifont from "@fontsource/unifont/files/unifont-latin-400-normal.woff2" with {
  type: "bytes",
};

/** Unifont, which in spite of its file's name has nearly every script. */
export const spareFont: Uint8Array = unifont;
