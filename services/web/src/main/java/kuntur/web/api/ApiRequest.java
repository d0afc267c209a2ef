package kuntur.web.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import kuntur.cedar.PoolClient;
import kuntur.cedar.Query;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.SyntaxException;
import kuntur.classad.Value;
import kuntur.config.syntax.DelimitedLists;
import kuntur.pool.CallerIdentity;
import kuntur.pool.JobId;
import kuntur.pool.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * One authenticated request.
 *
 * @param pool a pool client with the caller's permissions
 * @param tokenCheck throws if the token has since expired or been revoked
 */
public record ApiRequest(
    Context http, CallerIdentity caller, PoolClient pool, Runnable tokenCheck) {
  private static final int DEFAULT_PAGE_SIZE = 100;
  private static final int MAX_PAGE_SIZE = 10_000;

  /** Returns the value of {@code parameter}, or an empty string if it is absent. */
  String getString(ApiParameter parameter) {
    return requireNonNullElse(
        http.pathParamMap()
            .getOrDefault(parameter.getWireName(), http.queryParam(parameter.getWireName())),
        "");
  }

  long getLong(ApiParameter parameter, long defaultValue, long min, long max) {
    String text = getString(parameter);
    if (text.isEmpty()) {
      return defaultValue;
    }
    if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
      throw ApiException.badRequest(
          parameter.getWireName() + " must be an integer from " + min + " to " + max);
    }
    return Long.parseLong(text);
  }

  int getLimit() {
    return (int) getLong(ApiParameter.LIMIT, DEFAULT_PAGE_SIZE, 1, MAX_PAGE_SIZE);
  }

  JobId getJobId(ApiParameter parameter) {
    return JobId.parse(getString(parameter))
        .orElseThrow(() ->
            ApiException.badRequest(
                "\"" + getString(parameter) + "\" is not a job's id; write one such as 12.0"));
  }

  Expr getConstraint() {
    String text = getString(ApiParameter.CONSTRAINT);
    return text.isBlank() ? Value.TRUE : Constraints.parse(text);
  }

  Expr getJobConstraint() {
    String text = getString(ApiParameter.CONSTRAINT);
    return text.isBlank() ? Value.TRUE : Constraints.parseForJobs(text);
  }

  /**
   * Returns the attributes to query: those requested plus {@code pagingAttributes}, or an empty
   * list for all.
   */
  List<String> getProjection(String... pagingAttributes) {
    List<String> requested = DelimitedLists.split(getString(ApiParameter.ATTRIBUTES));
    return requested.isEmpty()
        ? requested
        : Stream.concat(requested.stream(), Stream.of(pagingAttributes)).toList();
  }

  /** Returns {@code ad} projected and evaluated as the request specifies. */
  ClassAd toResponseAd(ClassAd ad) {
    String evaluate = getString(ApiParameter.EVALUATE);
    if (!List.of("", "true", "false").contains(evaluate)) {
      throw ApiException.badRequest("evaluate must be true or false");
    }
    List<String> requested = getProjection();
    ClassAd projected = requested.isEmpty() ? ad : ad.project(requested);
    if (!evaluate.equals("true")) {
      return projected;
    }
    ClassAd.Builder values = ClassAd.builder();
    projected.forEach((name, _) -> values.set(name, ad.evaluate(name).toExpr()));
    return values.build();
  }

  static Expr parseExpression(String subject, @Nullable String text) {
    try {
      return Expr.parse(requireNonNullElse(text, ""));
    } catch (SyntaxException e) {
      throw ApiException.badRequest(subject + " is not a ClassAd expression: " + e.getMessage());
    }
  }

  <T> T parseBody(Class<T> type) throws IOException {
    byte[] bytes = http.bodyAsBytes();
    try {
      T body =
          JsonSerialization.MAPPER.readValue(
              bytes.length == 0 ? "{}".getBytes(UTF_8) : bytes, type);
      if (body == null) {
        throw ApiException.badRequest("the body must be a JSON object");
      }
      return body;
    } catch (UnrecognizedPropertyException e) {
      throw ApiException.badRequest(
          "there is no field \""
              + e.getPropertyName()
              + "\" here; there are "
              + e.getKnownPropertyIds());
    } catch (JsonProcessingException e) {
      throw ApiException.badRequest(
          "the body is not the JSON object that "
              + RestApi.BASE_PATH
              + "/openapi.json describes: "
              + e.getOriginalMessage());
    }
  }

  /**
   * Throws unless the caller may read the pool. Aggregates are computed once for all callers, so
   * access is checked with empty queries.
   */
  public void requireReadAccess() throws IOException {
    pool.manager().query("Collector", Query.where(Value.TRUE).withLimit(0), _ -> {});
    try {
      pool.queue().query(Query.where(Value.TRUE).withLimit(0), false, _ -> {});
    } catch (Refusal e) {
      // A stopped queue rejects everyone, and the aggregates then contain none of its data.
      if (!caller.isAdministrator()) {
        throw e;
      }
    }
  }
}
