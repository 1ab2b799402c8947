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

/** JSON Schema 2020-12, the protocol's default, less what only costs a model tokens. */
export function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    // The input view leaves objects open, so that a client's old copy accepts later fields.
    io: "input",
    override({ jsonSchema }): void {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
  return json as ObjectSchema;
}

const converted = new WeakMap<z.ZodObject, ObjectSchema>();

export function cachedJsonSchema(schema: z.ZodObject): ObjectSchema {
  if (!converted.has(schema)) converted.set(schema, toJsonSchema(schema));
  return converted.get(schema)!;
}
