/** What the pinned files need from their user. Like the files, these never change. */

const laplace = {
  name: 'custom',
  id: 'laplace',
  compute: (u, v) => Math.exp(-u.reduce((sum, value, j) => sum + Math.abs(value - v[j]), 0)),
};

/** A kind of a user's: its score is the first feature, less a threshold. It takes dense matrices or lists of rows. */
const stump = {
  kind: 'stump',
  parse: (data) => data,
  head: ({ classes }) => ({ kind: 'one-vs-rest', classes }),
  decision({ threshold }, x) {
    const length = x.rows ?? x.length;
    const first = (i) => (Array.isArray(x) ? x[i][0] : x.values[i * x.columns]);
    return {
      rows: length,
      columns: 1,
      values: Float64Array.from({ length }, (_, i) => first(i) - threshold[0]),
    };
  },
};

export const plugins = [laplace, stump];
