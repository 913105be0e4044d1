// What the clusters are called.

/** A cluster is named after a label's value if more than this share of it has that value. */
const MAJORITY = 0.5;

/** A function from a cluster's number to the value that most of its rows share, if any. */
export function clusterNamer(job) {
  const { clusters, compare } = job.summary;
  const largest = clusters?.largest ?? [];
  const majority = (cluster, label) => {
    const [commonest] = cluster.labels[label] ?? [];
    return commonest?.share > MAJORITY ? commonest.value : null;
  };
  // The label that tells the most clusters apart names them all, so that the names compare.
  const labels = Object.keys(largest[0]?.labels ?? {}).filter((name) => name !== compare?.label);
  const label = d3.greatest(
    labels,
    (name) => new Set(largest.map((each) => majority(each, name)).filter(Boolean)).size,
  );
  const names = new Map(largest.map((each) => [each.cluster, majority(each, label)]));
  return (number) => names.get(+number) ?? null;
}

/** Such as "3 · B cell". */
export function clusterCaptions(job) {
  const nameOf = clusterNamer(job);
  return (number) => [number, nameOf(number)].filter((part) => part !== null).join(" · ");
}
