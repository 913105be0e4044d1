// A finished job, whose columns, vertices and images are fetched when first needed.

import { getBytes, getJson, jobPath, request } from "../api.js";

const COLORING_ROLES = ["measure", "category", "label"];
const REMEMBERED = { columns: 8, vertices: 500 };
const ROWS_AT_ONCE = 256;

export class Job {
  #columns = new Map();
  #vertices = new Map();

  static async open(record) {
    const { columns } = await getJson(`${jobPath(record.id)}/columns`, { categories: false });
    return new Job(record, columns);
  }

  constructor(record, columns) {
    const { id, name, summary, options } = record;
    const withRole = (...roles) => columns.filter(({ role }) => roles.includes(role));
    Object.assign(this, { record, id, name, summary, columns });
    this.path = jobPath(id);
    this.size = summary.input.vertices;
    /** The rows from here on are those of another job, drawn behind this one's. */
    this.ownSize = this.size;
    this.layouts = [...new Set(withRole("layout").map(({ source }) => source))];
    this.axisCount = options.n_components;
    this.sweep = options.sweep.filter((k) => k !== summary.input.k);
    this.hasImages = options.image_shape != null;
    this.colorings = withRole(...COLORING_ROLES);
    this.titles = withRole("label").filter(({ dtype }) => dtype === "string");
    /** A graph alone says nothing of how the densities of two components compare. */
    this.densityIsByComponent = summary.density?.absolute === false && summary.input.components > 1;
  }

  /** Whether a stage gave this column. A label of the same name does not count. */
  found(name) {
    return this.columns.some((column) => column.name === name && column.role !== "label");
  }

  /** A Float32Array with NaN for null. */
  column(name) {
    return remember(this.#columns, REMEMBERED.columns, name, async () => {
      return new Float32Array(
        await getBytes(`${this.path}/column.f32`, { name, categories: false }),
      );
    });
  }

  /** A column's legend and each row's code in it, on the scale of this job or of `model`. */
  async colors(name, model) {
    const [legend, bytes] = await Promise.all([
      (model ?? this).legend(name),
      getBytes(`${this.path}/colors.u8`, { name, scale_of: model?.id }),
    ]);
    return { ...legend, codes: new Uint8Array(bytes) };
  }

  legend(name) {
    return getJson(`${this.path}/legend`, { name });
  }

  /** The values of one row, whom it lists and who lists it. */
  async vertex(row) {
    if (row === null) return null;
    return remember(this.#vertices, REMEMBERED.vertices, row, async () => {
      const { vertex, ...links } = await getJson(`${this.path}/rows/${row}`);
      return { ...links, id: vertex.id, values: vertex, columns: this.columns };
    });
  }

  /** The text of each of `rows` in the label `title`, or null. */
  async titlesOf(rows, title) {
    if (!this.titles.some(({ name }) => name === title)) return rows.map(() => null);
    const batches = d3
      .range(0, rows.length, ROWS_AT_ONCE)
      .map((start) =>
        getJson(`${this.path}/ids`, { rows: rows.slice(start, start + ROWS_AT_ONCE), title }),
      );
    return (await Promise.all(batches)).flatMap(({ vertices }) => vertices.map((v) => v.title));
  }

  /** The best matches among the ids and the labels. Each can fetch its `rows()`. */
  async search(text) {
    const { matches } = await getJson(`${this.path}/search`, { text });
    return matches.map((match) => ({
      ...match,
      rows: () => this.rowsHolding(match.column, match.value),
    }));
  }

  async rowsHolding(name, value) {
    return new Uint32Array(await getBytes(`${this.path}/rows.u32`, { name, value }));
  }

  selectionTable(rows) {
    const headers = { "Content-Type": "application/octet-stream" };
    return request(`${this.path}/selection.csv`, { method: "POST", headers, body: rows });
  }
}

/** `load()`, unless it is among the `most` that were last asked for. A failure is forgotten. */
function remember(cache, most, key, load) {
  const loading = cache.get(key) ?? load();
  loading.catch(() => cache.delete(key));
  cache.delete(key);
  cache.set(key, loading);
  if (cache.size > most) cache.delete(cache.keys().next().value);
  return loading;
}
