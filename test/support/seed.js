// Property tests repeat exactly. VP_TEST_SEED explores other inputs.
import fc from 'fast-check';

fc.configureGlobal({ seed: Number(process.env.VP_TEST_SEED ?? 1) });
