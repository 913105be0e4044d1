// The panel while nothing is locked: what the job found.

import { mountClusters, mountComparison } from "./clusters.js";
import { mountDensity, mountOutliers } from "./extremes.js";
import { mountSummary } from "./summary.js";

export function mountOverview(job, mentions, visitGroup) {
  const visitCluster = async (number) => visitGroup(await job.rowsHolding("cluster", number));
  mountSummary(job);
  if (job.summary.compare) mountComparison(job, visitCluster);
  if (job.summary.clusters?.largest.length) mountClusters(job, visitCluster);
  // Of a placed job, the extremes are those of the new rows.
  const own = job.own ?? job;
  if (own.found("outlier_score")) mountOutliers(job, mentions);
  if (own.found("log_density")) mountDensity(job, mentions);
}
