// Loaded with the first card, and naming what we use so that the bundler can drop the rest.
export { resolveRef } from 'isomorphic-git';
