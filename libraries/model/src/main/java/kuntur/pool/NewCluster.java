package kuntur.pool;

import java.util.List;
import kuntur.classad.ClassAd;

/** Jobs that are submitted together. Each is chained to the cluster's ad; procs count from 0. */
public record NewCluster(int id, ClassAd ad, List<ClassAd> jobs) {}
