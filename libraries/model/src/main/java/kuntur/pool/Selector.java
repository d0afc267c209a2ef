package kuntur.pool;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.BinaryOp;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;

/**
 * Selects the jobs among {@code ids} (all jobs, if it is empty) that satisfy {@code test}.
 *
 * <p>HTCondor's protocol carries only a constraint, so the ids are extracted from it. That turns a
 * scan of the queue or the history into a lookup.
 */
public record Selector(List<JobId> ids, Expr test) {
  public static final Selector ALL = new Selector(List.of(), Value.TRUE);

  private static final Expr CLUSTER = Expr.ofAttribute(JobAttributes.CLUSTER_ID);
  private static final Expr PROC = Expr.ofAttribute(JobAttributes.PROC_ID);

  public static Selector of(List<JobId> ids) {
    return new Selector(ids, ids.isEmpty() ? Value.FALSE : Value.TRUE);
  }

  public static Selector of(Expr constraint) {
    List<JobId> ids = new ArrayList<>();
    if (collectIds(constraint, ids)) {
      return of(ids);
    }
    if (constraint.stripParentheses()
            instanceof Expr.Binary(BinaryOp operator, Expr left, Expr right)
        && operator == BinaryOp.AND) {
      Selector first = of(left);
      Selector second = of(right);
      if (!first.ids.isEmpty()) {
        return new Selector(first.ids, Expr.allOf(List.of(first.test, right)));
      } else if (!second.ids.isEmpty()) {
        return new Selector(second.ids, Expr.allOf(List.of(left, second.test)));
      }
    }
    return new Selector(List.of(), constraint);
  }

  /** The constraint that means this job or cluster. */
  public static Expr createConstraint(JobId id) {
    Expr cluster = new Expr.Binary(BinaryOp.EQUAL, CLUSTER, Expr.of(id.cluster()));
    return id.isCluster()
        ? cluster
        : Expr.allOf(List.of(cluster, new Expr.Binary(BinaryOp.EQUAL, PROC, Expr.of(id.proc()))));
  }

  /** One constraint that selects the same jobs. */
  public Expr toConstraint() {
    Expr idConstraint = Expr.anyOf(ids.stream().map(Selector::createConstraint).toList());
    return ids.isEmpty() ? test : Expr.allOf(List.of(idConstraint, test));
  }

  /** Whether a job that is among the ids is selected. */
  public boolean accepts(ClassAd job, Evaluator evaluator) {
    return test instanceof Literal constant
        ? constant.isTrue()
        : evaluator.evaluate(test, job).isTrue();
  }

  /**
   * Adds the ids in {@code constraint} to {@code ids}. Returns whether the constraint tests only
   * ids.
   */
  private static boolean collectIds(Expr constraint, List<JobId> ids) {
    int cluster = getComparedNumber(constraint, CLUSTER);
    if (cluster >= 0) {
      return ids.add(new JobId(cluster, -1));
    } else if (!(constraint.stripParentheses()
        instanceof Expr.Binary(BinaryOp operator, Expr left, Expr right))) {
      return false;
    } else if (operator == BinaryOp.OR) {
      return collectIds(left, ids) && collectIds(right, ids);
    } else {
      JobId id = new JobId(getComparedNumber(left, CLUSTER), getComparedNumber(right, PROC));
      return operator == BinaryOp.AND && id.cluster() >= 0 && id.proc() >= 0 && ids.add(id);
    }
  }

  /** The number in {@code attribute == number}, or -1. */
  private static int getComparedNumber(Expr term, Expr attribute) {
    return term.stripParentheses()
                instanceof Expr.Binary(BinaryOp operator, Expr left, Value.Int(long number))
            && (operator == BinaryOp.EQUAL || operator == BinaryOp.IS)
            && left.equals(attribute)
            && number == (int) number
        ? (int) number
        : -1;
  }
}
