import { z } from "zod";
import type { InputFile, PathGuard } from "../lib/runs/path_guard.ts";

/** A path parameter, with how its file is read and checked. */
export interface FileParameter<T> {
  schema: z.ZodType;
  /** `value` has passed `schema`. */
  open(value: unknown, guard: PathGuard): Promise<T>;
}

export type FileParameters = Record<string, FileParameter<unknown>>;
export type OpenedFiles<F extends FileParameters> = {
  [Name in keyof F]: F[Name] extends FileParameter<infer T> ? T : never;
};

/** Reads and checks one kind of file; lib/presto/ has one for each. */
export type Opener<T> = (file: InputFile, guard: PathGuard) => Promise<T>;

export function file<T>(open: Opener<T>, description: string): FileParameter<T> {
  return {
    schema: z.string().describe(description),
    open: async (value, guard) => await open(await guard.resolve(String(value)), guard),
  };
}

export function fileList<T>(
  open: Opener<T>,
  description: string,
  { min = 1, max = 4096 }: { min?: number; max?: number } = {},
): FileParameter<T[]> {
  return {
    schema: z.array(z.string()).min(min).max(max).describe(description),
    async open(value: unknown, guard: PathGuard): Promise<T[]> {
      const opened: T[] = [];
      for (const path of value as string[]) {
        opened.push(await open(await guard.resolve(path), guard));
      }
      return opened;
    },
  };
}

export function optional<T>({ schema, open }: FileParameter<T>): FileParameter<T | undefined> {
  return {
    schema: schema.optional(),
    open: async (value, guard) => value === undefined ? undefined : await open(value, guard),
  };
}

/** For a parameter that takes a file of any kind. */
export function anyFile(input: InputFile): Promise<InputFile> {
  return Promise.resolve(input);
}
