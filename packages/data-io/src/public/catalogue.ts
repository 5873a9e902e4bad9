/** The well-known sets of the LIBSVM collection, which Chih-Jen Lin's group keeps. */

export const COLLECTION = 'https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/';

export interface PublicDataset {
  readonly name: string;
  readonly task: 'classification' | 'regression';
  readonly about: string;
  /** Who made the data. */
  readonly credit: string;
}

/** A file's place in the collection, and its number of rows. */
type CollectionFile = readonly [path: string, rows: number];

export interface Entry extends PublicDataset {
  readonly train: CollectionFile;
  readonly test?: CollectionFile;
  /** The collection has one file, in no random order. It is shuffled, and this share of it is the test set. */
  readonly holdout?: number;
  /** Another name that the set is known by. */
  readonly alias?: string;
}

export const catalogue: readonly Entry[] = [
  {
    name: 'a9a',
    task: 'classification',
    about: 'Income above 50,000 dollars, from census answers as 123 binary features',
    credit: 'Becker and Kohavi (UCI Adult); binarised by Platt',
    train: ['binary/a9a', 32_561],
    test: ['binary/a9a.t', 16_281],
  },
  {
    name: 'abalone',
    task: 'regression',
    about: 'The rings of a shell, from 8 unscaled features',
    credit: 'Nash, Sellers, Talbot, Cawthorn and Ford (UCI)',
    train: ['regression/abalone', 4177],
  },
  {
    name: 'california',
    alias: 'cadata',
    task: 'regression',
    about: 'House values by district, from 8 unscaled features, in geographic order',
    credit: 'Pace and Barry',
    train: ['regression/cadata', 20_640],
  },
  {
    name: 'covtype',
    task: 'classification',
    about: 'One type of forest cover against the rest, from 54 features in [0, 1]',
    credit: 'Blackard, Dean and Anderson (UCI); copyright Jock A. Blackard and Colorado State University',
    train: ['binary/covtype.libsvm.binary.scale.bz2', 581_012],
    holdout: 0.2,
  },
  {
    name: 'heart',
    alias: 'heart_scale',
    task: 'classification',
    about: 'Heart disease, from 13 features in [−1, 1]',
    credit: 'Statlog (UCI); scaled by Chang and Lin',
    train: ['binary/heart_scale', 270],
  },
  {
    name: 'ijcnn1',
    task: 'classification',
    about: 'The IJCNN 2001 challenge: 22 features of a time series, in time order',
    credit: 'Prokhorov; features by Chang and Lin',
    train: ['binary/ijcnn1.bz2', 49_990],
    test: ['binary/ijcnn1.t.bz2', 91_701],
  },
  {
    name: 'letter',
    task: 'classification',
    about: '26 capital letters, from 16 features in [−1, 1]',
    credit: 'Slate (UCI)',
    train: ['multiclass/letter.scale', 15_000],
    test: ['multiclass/letter.scale.t', 5000],
  },
  {
    name: 'mnist',
    task: 'classification',
    about: '10 handwritten digits, from 28 × 28 pixels in [0, 1]',
    credit: 'LeCun, Cortes and Burges',
    train: ['multiclass/mnist.scale.bz2', 60_000],
    test: ['multiclass/mnist.scale.t.bz2', 10_000],
  },
  {
    name: 'news20',
    task: 'classification',
    about: 'Posts in 20 newsgroups, as sparse word features',
    credit: 'Lang; prepared by Rennie',
    train: ['multiclass/news20.scale.bz2', 15_935],
    test: ['multiclass/news20.t.scale.bz2', 3993],
  },
  {
    name: 'svmguide1',
    task: 'classification',
    about: 'Astroparticle events, from 4 unscaled features',
    credit: 'Hsu, Chang and Lin; data from Conrad',
    train: ['binary/svmguide1', 3089],
    test: ['binary/svmguide1.t', 4000],
  },
  {
    name: 'usps',
    task: 'classification',
    about: '10 handwritten digits, from 16 × 16 pixels',
    credit: 'Hull',
    train: ['multiclass/usps.bz2', 7291],
    test: ['multiclass/usps.t.bz2', 2007],
  },
  {
    name: 'w8a',
    task: 'classification',
    about: 'Web pages in one category or not, from 300 binary features',
    credit: 'Platt',
    train: ['binary/w8a', 49_749],
    test: ['binary/w8a.t', 14_951],
  },
];

/** The sets that `publicData` knows. */
export const publicDatasets: readonly PublicDataset[] = catalogue.map(({ name, task, about, credit }) => ({
  name,
  task,
  about,
  credit,
}));
