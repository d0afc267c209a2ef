package kuntur.pool;

/** How jobs are vacated from a machine, in order of increasing urgency. */
public enum VacateMode {
  /** Jobs run to their end. */
  PEACEFUL,
  /** They get their retirement time and their vacate time. */
  GRACEFUL,
  /** They get their vacate time. */
  QUICK,
  /** They are killed. */
  FAST
}
