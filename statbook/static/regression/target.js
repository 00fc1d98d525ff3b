// Which column is likely to be the target.

const SHORTEST_SERIES = 10;

/**
 * The last column of numbers. But a long series of numbered names (nm900, nm902, …) is a spectrum or the like, and the
 * target is then the one other column of numbers. Returns "" if there is no good guess.
 */
export function likelyTarget(columns) {
  const numeric = columns.filter(({ kind, used }) => (kind === "number" && used) || kind === "mixed");
  const names = numeric.map(({ name }) => name);
  const families = Map.groupBy(names, (name) => name.replace(/\d+([.,]\d+)?/g, "#"));
  const others = [...families.values()].filter((family) => family.length < SHORTEST_SERIES).flat();
  if (others.length === names.length) return names.at(-1) ?? "";
  return others.length === 1 ? others[0] : "";
}
