import type { Manifest } from "../../runs/manifest.ts";
import type { RunStore } from "../../runs/store.ts";

const RUN_PRODUCT = /(?:^|[/\\])(\d{8}T\d{6}Z-[A-Z2-7]{6})[/\\]artifacts[/\\]/;
const RAW_DATA = /\.(fil|fits?|sf|psrfits)$/i;
const MAX_CHAIN_LENGTH = 50;

/** A run's main input as tools take it. The Python server kept it only as a container's path. */
function mainInput({ input_files, inputs, container_inputs }: Manifest): string | undefined {
  return input_files[0]?.given ?? container_inputs.input_file?.replace(/^\/(data|runs)\//, "") ??
    Object.values(inputs).find((value) => RUN_PRODUCT.test(value));
}

/** The raw data, or the file in the data folder, from which a run's products descend. */
export async function findOrigin(
  store: RunStore,
  last: Manifest | null,
  warnings: string[],
): Promise<string | null> {
  let manifest = last;
  for (let step = 0; manifest && step < MAX_CHAIN_LENGTH; step++) {
    const input = mainInput(manifest);
    if (input === undefined) break;
    const parentId = RUN_PRODUCT.exec(input)?.[1];
    if (!parentId || RAW_DATA.test(input)) return input;
    manifest = await store.readIfWhole(parentId, warnings);
  }
  return null;
}
