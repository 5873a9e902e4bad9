export { defineTask, giveWay, runTask } from './threads/tasks.js';
