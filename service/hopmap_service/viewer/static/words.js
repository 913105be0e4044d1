// Numbers and the API's terms, as people would say them.

function formatter(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (number) => format(number).replace("-", "−");
}

export const whole = formatter({ maximumFractionDigits: 0 });
export const rounded = formatter({ maximumSignificantDigits: 3 });
export const tenths = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
/** Rounded down, so that 100% means all. */
export const percent = formatter({
  style: "percent",
  maximumFractionDigits: 1,
  roundingMode: "floor",
});

export const counted = (count, one, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;

export const vertices = (count) => counted(count, "vertex", "vertices");

const KINDS = {
  points: "points",
  adjacency: "an adjacency matrix",
  neighbors: "neighbour lists",
  edges: "an edge list",
};

export const headline = ({ input }) => `${vertices(input.vertices)} from ${KINDS[input.kind]}`;

export const moment = (timestamp) =>
  new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
