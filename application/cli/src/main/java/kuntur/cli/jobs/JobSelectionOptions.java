package kuntur.cli.jobs;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import kuntur.classad.BinaryOp;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.JobAttributes;
import kuntur.cli.framework.CommandException;
import kuntur.cli.framework.OptionParser;
import kuntur.cli.output.ExprArgumentParser;
import kuntur.pool.JobId;
import kuntur.pool.Selector;

/**
 * The jobs that a command line selects: those that match any of its ids and owners, and all of its
 * constraints.
 */
public final class JobSelectionOptions {
  private final List<JobId> ids = new ArrayList<>();
  private final List<String> owners = new ArrayList<>();
  private final List<Expr> constraints = new ArrayList<>();
  private boolean includesDagNodes;

  /** Adds {@code -constraint} to a command line. */
  public OptionParser declareOptions(OptionParser parser) {
    return parser.valueOption(
        "c|onstraint",
        "EXPR",
        "select only jobs that match this constraint",
        text -> addConstraint(ExprArgumentParser.parse(text)));
  }

  /** Adds a job id, a cluster id or an owner name. */
  public void addOperand(String argument) {
    Optional<JobId> id = JobId.parse(argument);
    if (id.isPresent()) {
      ids.add(id.get());
    } else if (!argument.isEmpty()
        && (Character.isLetter(argument.charAt(0)) || argument.charAt(0) == '_')) {
      owners.add(argument);
    } else {
      throw new CommandException(
          "\""
              + argument
              + "\" is not a job such as 12.0, a cluster such as 12, or an owner's name");
    }
  }

  public void addConstraint(Expr constraint) {
    constraints.add(constraint);
  }

  /** Also selects the node jobs of any DAGMan job among the ids. */
  public void includeDagNodes() {
    includesDagNodes = true;
  }

  /** Whether every job of a cluster is selected if any is. */
  public boolean selectsEntireClusters() {
    for (JobId id : ids) {
      if (!id.isCluster()) {
        return false;
      }
    }
    return constraints.isEmpty();
  }

  public List<JobId> getIds() {
    return ids;
  }

  List<String> getOwners() {
    return owners;
  }

  List<Expr> getConstraints() {
    return constraints;
  }

  /** Whether there is any id or owner. */
  public boolean hasIdsOrOwners() {
    return !ids.isEmpty() || !owners.isEmpty();
  }

  public boolean isEmpty() {
    return !hasIdsOrOwners() && constraints.isEmpty();
  }

  /**
   * Returns the whole selection as one constraint, in the form from which the queue extracts the
   * ids.
   */
  public Expr toConstraint() {
    List<Expr> terms = new ArrayList<>(constraints);
    if (hasIdsOrOwners()) {
      terms.addFirst(createIdAndOwnerConstraint());
    }
    return Expr.allOf(terms);
  }

  /** Returns the constraint for the ids and owners only. */
  Expr createIdAndOwnerConstraint() {
    List<Expr> alternatives = new ArrayList<>();
    for (JobId id : ids) {
      alternatives.add(Selector.createConstraint(id));
      if (includesDagNodes) {
        alternatives.add(
            new Expr.Binary(
                BinaryOp.IS, Expr.ofAttribute(JobAttributes.DAGMAN_JOB_ID), Expr.of(id.cluster())));
      }
    }
    for (String owner : owners) {
      alternatives.add(createOwnerConstraint(owner));
    }
    return alternatives.isEmpty() ? Value.TRUE : Expr.anyOf(alternatives);
  }

  static Expr createOwnerConstraint(String owner) {
    return new Expr.Binary(
        BinaryOp.EQUAL,
        Expr.ofAttribute(owner.contains("@") ? JobAttributes.USER : JobAttributes.OWNER),
        Expr.of(owner));
  }
}
