/** The size of a stress test: quick by default, and long when `SVMLAB_STRESS` is set. */
export const stress = (quick, long) => (process.env.SVMLAB_STRESS ? long : quick);
