import { z } from "zod";

export interface PropertySchema {
  type?: string;
  items?: PropertySchema;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
}

export interface ObjectSchema {
  type: "object";
  properties: Record<string, PropertySchema>;
  required?: string[];
  [keyword: string]: unknown;
}

/** Some clients refuse `"type": ["string", "null"]` but take the same as anyOf. */
function withoutTypeLists(_key: string, node: unknown): unknown {
  if (typeof node !== "object" || node === null || !("type" in node) || !Array.isArray(node.type)) {
    return node;
  }
  const { type, ...rest } = node;
  return { ...rest, anyOf: (type as string[]).map((one) => ({ type: one })) };
}

/** JSON Schema 2020-12, the protocol's default, less what only costs a model tokens. */
function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    // The input view leaves objects open, so that a client's old copy accepts later fields.
    io: "input",
    override({ jsonSchema }): void {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
  return JSON.parse(JSON.stringify(json, withoutTypeLists));
}

const converted = new WeakMap<z.ZodObject, ObjectSchema>();

export function cachedJsonSchema(schema: z.ZodObject): ObjectSchema {
  return converted.getOrInsertComputed(schema, toJsonSchema);
}
