package kuntur.pool.slot;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import kuntur.classad.AttributeName;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.Literal;
import kuntur.classad.References;
import kuntur.classad.attributes.JobAttributes;
import kuntur.pool.NameLists;
import org.jspecify.annotations.Nullable;

/** Computes autocluster keys, which are equal for jobs that agree on all significant attributes. */
public final class AutoclusterKeyFactory {
  /** The attributes that the matchmaker and the queue read regardless of policy. */
  private static final List<String> BUILT_IN_ATTRIBUTES =
      List.of(
          "Requirements",
          "Rank",
          JobAttributes.JOB_PRIO,
          JobAttributes.CONCURRENCY_LIMITS,
          JobAttributes.JOB_UNIVERSE,
          JobAttributes.MIN_HOSTS,
          JobAttributes.ALLOWED_JOB_DURATION,
          JobAttributes.ALLOWED_EXECUTE_DURATION,
          JobAttributes.SUCCESS_CHECKPOINT_EXIT_CODE,
          JobAttributes.SUCCESS_CHECKPOINT_EXIT_SIGNAL,
          NameLists.FAILED_MACHINES);

  /** A cluster's part of its jobs' keys: the referenced names and their expressions. */
  private record ClusterSignature(
      Set<AttributeName> names,
      boolean includesAllAttributes,
      Map<AttributeName, Expr> values,
      Key key) {
    boolean matches(ClassAd ad) {
      for (AttributeName name : names) {
        if (!Objects.equals(ad.lookup(name), values.get(name))) {
          return false;
        }
      }
      return !includesAllAttributes;
    }
  }

  /** A list that is hashed once. */
  private static final class Key {
    private final Object[] parts;
    private final int hash;

    Key(List<Object> parts) {
      this.parts = parts.toArray();
      hash = Arrays.hashCode(this.parts);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that && hash == that.hash && Arrays.equals(parts, that.parts);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  private final Set<String> significantNames = NameLists.toCaseInsensitiveSet(BUILT_IN_ATTRIBUTES);
  private final boolean includesAllAttributes;
  private final Expr significantReferences;

  // Jobs arrive grouped by cluster, so one cached entry is enough.
  private @Nullable ClassAd lastCluster;
  private @Nullable ClusterSignature lastClusterSignature;
  private @Nullable ClusterSignature lastJobSignature;

  public AutoclusterKeyFactory(Collection<String> names, boolean includesAllAttributes) {
    significantNames.addAll(names);
    this.includesAllAttributes = includesAllAttributes;
    significantReferences =
        new Expr.ListExpr(significantNames.stream().<Expr>map(Expr::ofAttribute).toList());
  }

  /**
   * Returns a factory for which {@code names} are also significant, or nothing if they already are.
   */
  public Optional<AutoclusterKeyFactory> extendWith(
      List<String> names, boolean hasDynamicReferences) {
    if (includesAllAttributes || (!hasDynamicReferences && significantNames.containsAll(names))) {
      return Optional.empty();
    }
    List<String> allNames = new ArrayList<>(significantNames);
    allNames.addAll(names);
    return Optional.of(new AutoclusterKeyFactory(allNames, hasDynamicReferences));
  }

  @SuppressWarnings("ReferenceEquality") // Comparing whole ads would cost what the cache saves.
  public Object computeKey(ClassAd job) {
    ClassAd cluster = requireNonNullElse(job.parent(), ClassAd.EMPTY);
    if (lastClusterSignature == null || cluster != lastCluster) {
      lastCluster = cluster;
      lastClusterSignature = computeSignature(cluster);
    }
    List<Object> parts = new ArrayList<>(List.of(lastClusterSignature.key()));
    for (ClassAd.Entry entry : job.getOwnAttributes().getEntries()) {
      if (lastClusterSignature.includesAllAttributes()
          || lastClusterSignature.names().contains(entry.name())) {
        if (!isConstant(entry.expr())) {
          // It may read what the cluster's own expressions do not.
          lastJobSignature =
              lastJobSignature != null && lastJobSignature.matches(job)
                  ? lastJobSignature
                  : computeSignature(job);
          return lastJobSignature.key();
        }
        parts.add(entry.name());
        parts.add(entry.expr());
      }
    }
    parts.addAll(job.getHiddenNames());
    return parts.size() == 1 ? lastClusterSignature.key() : new Key(parts);
  }

  /**
   * Returns whether {@code expr} has only literals, such as the {@code 1000 + 7} to which {@code
   * 1000 + $(Process)} expands.
   */
  private static boolean isConstant(Expr expr) {
    return switch (expr) {
      case Literal _ -> true;
      case Expr.Binary binary -> isConstant(binary.left()) && isConstant(binary.right());
      case Expr.Unary(_, Expr operand) -> isConstant(operand);
      case Expr.Parenthesized(Expr inner) -> isConstant(inner);
      default -> false;
    };
  }

  private ClusterSignature computeSignature(ClassAd ad) {
    References references = References.of(significantReferences, ad);
    boolean includesAll = includesAllAttributes || references.isOpaque();
    Map<AttributeName, Expr> values = new HashMap<>();
    if (includesAll) {
      ad.getEntries().forEach(entry -> values.put(entry.name(), entry.expr()));
    } else {
      for (AttributeName name : references.getOwnNames()) {
        Expr value = ad.lookup(name);
        if (value != null) {
          values.put(name, value);
        }
      }
    }
    return new ClusterSignature(
        references.getOwnNames(), includesAll, values, new Key(List.of(values)));
  }
}
