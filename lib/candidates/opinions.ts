import { z } from "zod";

/** A label and a note have each their own author and time. An empty one was cleared. */
export const opinionSchema = z.object({
  label: z.string(),
  labelled_by: z.string(),
  labelled_at: z.string(),
  note: z.string(),
  noted_by: z.string(),
  noted_at: z.string(),
}).partial();
export type Opinion = z.infer<typeof opinionSchema>;

/** In the order in which their labels count. */
export const giverSchema = z.enum(["person", "model"]);
export type Giver = z.infer<typeof giverSchema>;

export const opinionsSchema = z.object({ person: opinionSchema, model: opinionSchema }).partial();
/** The newest word of people and of models on one candidate. Neither replaces the other's. */
export type Opinions = z.infer<typeof opinionsSchema>;

export const labelText = z.string().trim().max(64);
export const noteText = z.string().max(2000);
export const nameText = z.string().trim().max(100);

/** The label that counts among those of one candidate, or of all a source's: a person's first. */
export function standingLabel(...all: Opinions[]): (Opinion & { given_by: Giver }) | undefined {
  return giverSchema.options.flatMap((given_by) =>
    all.flatMap(({ [given_by]: one }) => one?.label ? [{ ...one, given_by }] : [])
      .sort((a, b) => b.labelled_at!.localeCompare(a.labelled_at!))
  )[0];
}

export function isDismissal(opinion?: Opinion): boolean {
  return /^(noise|interference|rfi)$/i.test(opinion?.label ?? "");
}

/** As results and exports give them. The first four are of the label that counts. */
export const labelRecordSchema = z.object({
  label: z.string().nullable(),
  label_given_by: giverSchema.nullable(),
  labelled_by: z.string().nullable(),
  labelled_at: z.string().nullable(),
  label_note: z.string().nullable(),
  noted_by: z.string().nullable(),
  person_label: z.string().nullable(),
  model_label: z.string().nullable(),
});

export function labelRecord(opinions: Opinions = {}): z.infer<typeof labelRecordSchema> {
  const { person, model } = opinions;
  const standing = standingLabel(opinions);
  const noted = [person, model].find((one) => one?.note);
  return {
    label: standing?.label ?? null,
    label_given_by: standing?.given_by ?? null,
    labelled_by: standing?.labelled_by ?? null,
    labelled_at: standing?.labelled_at ?? null,
    label_note: noted?.note ?? null,
    noted_by: noted?.noted_by ?? null,
    person_label: person?.label || null,
    model_label: model?.label || null,
  };
}

/** Such as "known (Ana, a person)". */
export function describeLabels(opinions: Opinions): string[] {
  return giverSchema.options.flatMap((giver) => {
    const { label, labelled_by } = opinions[giver] ?? {};
    return label ? `${label} (${labelled_by}, a ${giver})` : [];
  });
}

export function describeNotes(opinions: Opinions): string[] {
  return giverSchema.options.flatMap((giver) => {
    const { note, noted_by } = opinions[giver] ?? {};
    return note ? `Note by ${noted_by}, a ${giver}: ${note}` : [];
  });
}
