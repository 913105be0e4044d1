// What the clusters are called.

/** A function from a cluster's number to its name, if a label gives it one. */
export function clusterNamer(job) {
  const names = new Map(job.summary.clusters?.largest.map(({ cluster, name }) => [cluster, name]));
  return (number) => names.get(+number) ?? null;
}

/** Such as "3 · B cell". */
export function clusterCaptions(job) {
  const nameOf = clusterNamer(job);
  return (number) => [number, nameOf(number)].filter((part) => part !== null).join(" · ");
}
