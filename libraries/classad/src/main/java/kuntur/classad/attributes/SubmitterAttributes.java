package kuntur.classad.attributes;

/** Attribute names of submitter and accounting ads. */
public final class SubmitterAttributes {
  public static final String ACCUMULATED_USAGE = "AccumulatedUsage";
  public static final String BEGIN_USAGE_TIME = "BeginUsageTime";
  public static final String CEILING = "Ceiling";
  public static final String CONFIG_QUOTA = "ConfigQuota";
  public static final String EFFECTIVE_QUOTA = "EffectiveQuota";
  public static final String FLOOR = "Floor";
  public static final String HELD_JOBS = "HeldJobs";
  public static final String HIER_WEIGHTED_RESOURCES_USED = "HierWeightedResourcesUsed";
  public static final String IDLE_JOBS = "IdleJobs";
  public static final String IS_ACCOUNTING_GROUP = "IsAccountingGroup";
  public static final String LAST_UPDATE = "LastUpdate";
  public static final String LAST_USAGE_TIME = "LastUsageTime";
  public static final String NUM_SUBMITTORS = "NumSubmittors";
  public static final String PRIORITY = "Priority";
  public static final String PRIORITY_FACTOR = "PriorityFactor";
  public static final String REAL_PRIORITY = "RealPriority";
  public static final String RESOURCES_USED = "ResourcesUsed";
  public static final String RUNNING_JOBS = "RunningJobs";
  public static final String SCHEDD_NAME = "ScheddName";
  public static final String SUBMITTOR_PRIO = "SubmittorPrio";
  public static final String SUBTREE_QUOTA = "SubtreeQuota";
  public static final String SURPLUS_POLICY = "SurplusPolicy";
  public static final String WEIGHTED_ACCUMULATED_USAGE = "WeightedAccumulatedUsage";
  public static final String WEIGHTED_RESOURCES_USED = "WeightedResourcesUsed";

  private SubmitterAttributes() {}
}
