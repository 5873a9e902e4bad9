/** Answers that are lists of labels: checking them, and reading them as a problem for each label. */
export * from '../label-sets.js';
