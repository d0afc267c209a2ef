package kuntur.queue.dispatch;

import kuntur.classad.ClassAd;

/** Where one node is to run. A local job has no claim, and the empty ad for a slot. */
record NodePlacement(String machine, String claimId, ClassAd slot) {}
