// Jobs that rest on another: rows placed on a parent's map, and a map held to an earlier one.

import { getBytes, getJson, jobPath } from "../api.js";
import { BACKDROP } from "./coloring.js";
import { Job } from "./job.js";

/** The job of `record`, with the one that it rests on unless that has been removed. */
export async function openJob(record) {
  const [job, relative] = await Promise.all([
    Job.open(record),
    openRelative(record.onto ?? record.align_to),
  ]);
  if (record.onto) return new PlacedJob(job, relative);
  if (relative) job.earlier = earlierMap(job, relative);
  return job;
}

async function openRelative(id) {
  try {
    return id ? await Job.open(await getJson(jobPath(id))) : null;
  } catch (error) {
    if (error.code === "not_found") return null;
    throw error;
  }
}

/** The columns of `earlier` in the rows of `job`, with NaN for a vertex that is new. */
function earlierMap(job, earlier) {
  let rows;
  return {
    found: (name) => earlier.found(name),
    async column(name) {
      rows ??= new Int32Array(await getBytes(`${job.path}/counterparts.i32`, { job: earlier.id }));
      const values = await earlier.column(name);
      return new Float32Array(rows.length).map((_, row) => values[rows[row]]);
    },
  };
}

/** The new rows and then their parent's, as one job. The new rows list the parent's. */
class PlacedJob extends Job {
  constructor(own, parent) {
    const added = parent?.columns.filter(({ name }) => !own.columns.some((c) => c.name === name));
    super(own.record, [...own.columns, ...(added ?? [])]);
    this.own = own;
    this.parent = parent;
    this.size += parent?.size ?? 0;
    this.hasImages = false;
    this.sweep = [];
    this.densityIsByComponent = parent?.densityIsByComponent ?? false;
    this.layouts = own.layouts;
  }

  #fromParent = (row) => (this.parent ? row + this.ownSize : null);

  #joined(Type, own, parents, absent) {
    const joined = new Type(this.size).fill(absent);
    joined.set(own ?? []);
    joined.set(parents ?? [], this.ownSize);
    return joined;
  }

  /** The new rows' job and the parent, or null for one that lacks the column. */
  #holders(name) {
    const [own, parents] = [this.own, this.parent].map((job) =>
      job?.columns.find((column) => column.name === name),
    );
    const differ = own && own.dtype !== parents?.dtype;
    return [own ? this.own : null, parents && !differ ? this.parent : null];
  }

  async column(name) {
    const parts = await Promise.all(this.#holders(name).map((job) => job?.column(name)));
    return this.#joined(Float32Array, ...parts, NaN);
  }

  async colors(name) {
    const [own, parent] = this.#holders(name);
    const parts = await Promise.all([own?.colors(name, parent), parent?.colors(name)]);
    const codes = this.#joined(Uint8Array, ...parts.map((part) => part?.codes), BACKDROP);
    return { ...(parts[1] ?? parts[0]), codes };
  }

  legend(name) {
    return this.#holders(name).findLast(Boolean).legend(name);
  }

  async vertex(row) {
    if (row === null) return null;
    const isOwn = row < this.ownSize;
    const vertex = await (isOwn ? this.own.vertex(row) : this.parent.vertex(row - this.ownSize));
    const moved = (other) => other && { ...other, row: this.#fromParent(other.row) };
    const [lists, listed_by] = [vertex.lists.map(moved), vertex.listed_by.map(moved)];
    return { ...vertex, row, lists, listed_by, copy_of: moved(vertex.copy_of), isPlaced: isOwn };
  }

  async titlesOf(rows, title) {
    const [own, parents] = [true, false].map((side) =>
      rows.filter((r) => r < this.ownSize === side),
    );
    const [ownTitles, parentTitles] = await Promise.all([
      this.own.titlesOf(own, title),
      this.parent?.titlesOf(
        parents.map((row) => row - this.ownSize),
        title,
      ),
    ]);
    return rows.map((row) => (row < this.ownSize ? ownTitles : parentTitles).shift());
  }

  async search(text) {
    const [own, parents = []] = await Promise.all([
      this.own.search(text),
      this.parent?.search(text),
    ]);
    const moved = (match) => ({
      ...match,
      row: this.#fromParent(match.row),
      rows: async () => (await match.rows()).map(this.#fromParent),
    });
    return d3.sort([...own, ...parents.map(moved)], ({ value }) => value !== text).slice(0, 10);
  }

  async rowsHolding(name, value) {
    const holding = this.#holders(name).map((job) => job?.rowsHolding(name, value) ?? []);
    const [own, parents] = await Promise.all(holding);
    return Uint32Array.from([...own, ...parents.map(this.#fromParent)]);
  }

  /** Those of the new rows alone, whose columns may not be the parent's. */
  selectionTable(rows) {
    return super.selectionTable(rows.filter((row) => row < this.ownSize));
  }
}
