package kuntur.cedar;

import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.List;
import kuntur.classad.ClassAd;
import kuntur.classad.Evaluator;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.classad.attributes.CommonAttributes;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.pool.NameLists;

/**
 * Selects ads and which of their attributes to return.
 *
 * @param projection the attributes to return, along with those that they reference; empty for all
 * @param limit the maximum number of ads; negative for no limit
 * @param options additional attributes of the request, such as {@code SummaryOnly}
 */
public record Query(Expr constraint, Collection<String> projection, long limit, ClassAd options) {
  public static Query where(Expr constraint) {
    return new Query(constraint, List.of(), -1, ClassAd.EMPTY);
  }

  public Query select(Collection<String> names) {
    return new Query(constraint, names, limit, options);
  }

  public Query withLimit(long maxAds) {
    return new Query(constraint, projection, maxAds, options);
  }

  public Query withOption(String option, Expr value) {
    return new Query(constraint, projection, limit, options.with(option, value));
  }

  /** Returns whether the projection includes the attribute {@code name}. */
  public boolean includesAttribute(String name) {
    return projection.isEmpty() || projection.stream().anyMatch(name::equalsIgnoreCase);
  }

  /** Parses a request ad whose limit is in {@code limitAttribute}. */
  public static Query of(ClassAd request, String limitAttribute) {
    return new Query(
        requireNonNullElse(request.lookup(CommonAttributes.REQUIREMENTS), Value.TRUE),
        request.evaluate(ProtocolAttributes.PROJECTION) instanceof Value.ListValue names
            ? names.getItems().stream()
                .flatMap(name -> Evaluator.SYSTEM.evaluate(name, request).asString().stream())
                .toList()
            : NameLists.getNames(request, ProtocolAttributes.PROJECTION),
        request.getLong(limitAttribute, -1),
        request);
  }

  ClassAd toRequest(String limitAttribute) {
    ClassAd.Builder request = options.toBuilder().set(CommonAttributes.REQUIREMENTS, constraint);
    if (!projection.isEmpty()) {
      request.set(ProtocolAttributes.PROJECTION, String.join(",", projection));
    }
    return (limit < 0 ? request : request.set(limitAttribute, limit)).build();
  }
}
