// A finished job, whose columns, vertices and images are fetched when first needed.

import { getJson, jobPath, request } from "../api.js";

const COLORING_ROLES = ["measure", "category", "label"];
const REMEMBERED_VERTICES = 500;

export class Job {
  #columns = new Map();
  #vertices = new Map();

  static async open(record) {
    const { columns } = await getJson(`${jobPath(record.id)}/columns`);
    return new Job(record, columns);
  }

  constructor({ id, name, summary, options }, columns) {
    const withRole = (...roles) => columns.filter(({ role }) => roles.includes(role));
    this.name = name;
    this.path = jobPath(id);
    this.summary = summary;
    this.size = summary.input.vertices;
    this.layouts = [...new Set(withRole("layout").map(({ source }) => source))];
    this.isFlat = options.n_components === 1;
    this.sweep = options.sweep.filter((k) => k !== summary.input.k);
    this.hasImages = options.image_shape != null;
    this.hasEdges = options.compute.includes("directed");
    this.hasDensity = withRole("measure").some(({ source }) => source === "log_density");
    /** A graph alone says nothing of how the densities of two components compare. */
    this.densityIsByComponent =
      this.hasDensity && !summary.density.absolute && summary.input.components > 1;
    this.colorings = withRole(...COLORING_ROLES);
    this.labels = withRole("label").map(({ name }) => name);
  }

  /** A Float32Array with NaN for null. A column of categories holds their positions. */
  column(name) {
    return remember(this.#columns, name, async () => {
      const response = await request(`${this.path}/column.f32?${new URLSearchParams({ name })}`);
      return new Float32Array(await response.arrayBuffer());
    });
  }

  /** The values of one row, whom it lists and who lists it. */
  async vertex(row) {
    if (row === null) return null;
    if (this.#vertices.size > REMEMBERED_VERTICES) this.#vertices.clear();
    return remember(this.#vertices, row, async () => {
      const { vertex, ...links } = await getJson(`${this.path}/rows/${row}`);
      return { ...links, id: vertex.id, values: vertex };
    });
  }

  /** [{row, id}] for `{rows}`, or for the best matches of `{search}`. */
  async ids(query) {
    return (await getJson(`${this.path}/ids?${new URLSearchParams(query)}`)).vertices;
  }

  async selectionTable(rows) {
    const headers = { "Content-Type": "application/octet-stream" };
    const options = { method: "POST", headers, body: rows };
    return (await request(`${this.path}/selection.csv`, options)).blob();
  }
}

function remember(cache, key, load) {
  if (!cache.has(key)) {
    const loading = load();
    loading.catch(() => cache.delete(key));
    cache.set(key, loading);
  }
  return cache.get(key);
}
