// In this suite, `served` starts a real `vp board serve`.
import '../board/contract.test.js';
import '../board/reviews.test.js';
import './access.test.js';
import './api.test.js';
import './comparison.test.js';
