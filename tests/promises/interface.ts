// An interface as plain data: what a release's fixture holds, and what today's is compared with.
const LIMITS = ["type", "enum", "default", "minimum", "maximum"].concat(
  ["minItems", "maxItems", "minLength", "maxLength"],
);

function limitsOf(schema) {
  const limits = LIMITS.filter((key) => key in schema).map((key) => [key, schema[key]]);
  return { ...Object.fromEntries(limits), ...schema.items && { items: limitsOf(schema.items) } };
}

/** Every field of a result by its path, with its type: `result.candidates[].dm:number`. */
function fieldsOf(schema, path = "") {
  if (schema.anyOf) return schema.anyOf.flatMap((choice) => fieldsOf(choice, path));
  if (schema.items) return fieldsOf(schema.items, `${path}[]`);
  if (!schema.properties) return schema.type === "null" ? [] : [`${path}:${schema.type ?? "any"}`];
  return Object.entries(schema.properties).flatMap(([name, field]) =>
    fieldsOf(field, path ? `${path}.${name}` : name)
  );
}

export function describeTool({ name, profiles, inputSchema, outputSchema }) {
  const parameters = Object.entries(inputSchema.properties);
  return {
    name,
    profiles,
    required: inputSchema.required ?? [],
    parameters: Object.fromEntries(parameters.map(([key, schema]) => [key, limitsOf(schema)])),
    fields: outputSchema ? fieldsOf(outputSchema) : [],
  };
}

export function describePrompt({ name, arguments: all }) {
  const namesOf = (some) => some.map((one) => one.name);
  return { name, arguments: namesOf(all), required: namesOf(all.filter((one) => one.required)) };
}

export const lacking = (wanted, offered = []) => wanted.filter((one) => !offered.includes(one));

/** The limits by which today's parameter refuses, or takes otherwise, what the release's took. */
export function narrowed(then, now) {
  if (!now) return ["gone"];
  const holds = (key) => {
    if (key === "default") return !(key in then) || `${then[key]}` === `${now[key]}`;
    if (!(key in now)) return true;
    if (key === "type") {
      return now.type === then.type || `${then.type} ${now.type}` === "integer number";
    }
    if (key === "enum") return then.enum && lacking(then.enum, now.enum).length === 0;
    return key.startsWith("min") ? now[key] <= then[key] : now[key] >= then[key];
  };
  return [
    ...LIMITS.filter((key) => !holds(key)),
    ...then.items ? narrowed(then.items, now.items) : [],
  ];
}
