package kuntur.web.api;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * One REST operation: its request, its response and its handler.
 *
 * @param bodyType the record type of the request body, if it has one
 * @param mediaType the response's media type; only JSON has a schema
 * @param requiresFullAccess whether a read-only token is rejected
 */
public record Endpoint(
    String method,
    String path,
    String summary,
    List<ApiParameter> parameters,
    Optional<Class<?>> bodyType,
    Class<?> responseType,
    String mediaType,
    boolean requiresFullAccess,
    Handler<?> handler) {
  static final String JSON_MEDIA_TYPE = "application/json";

  /** Handles a request, and returns the response to serialize as JSON. */
  public interface Handler<T> {
    T handle(ApiRequest request) throws IOException;
  }

  /** A handler that also receives the parsed request body. */
  interface BodyHandler<B, T> {
    T handle(ApiRequest request, B body) throws IOException;
  }

  static <T> Endpoint ofGet(
      String path,
      String summary,
      Class<T> responseType,
      Handler<T> handler,
      ApiParameter... parameters) {
    return new Endpoint(
        "GET",
        path,
        summary,
        List.of(parameters),
        Optional.empty(),
        responseType,
        JSON_MEDIA_TYPE,
        false,
        handler);
  }

  static <B, T> Endpoint ofMutation(
      String method,
      String path,
      String summary,
      Class<B> bodyType,
      Class<T> responseType,
      BodyHandler<B, T> bodyHandler) {
    return new Endpoint(
        method,
        path,
        summary,
        List.of(),
        Optional.of(bodyType),
        responseType,
        JSON_MEDIA_TYPE,
        true,
        request -> bodyHandler.handle(request, request.parseBody(bodyType)));
  }

  Endpoint withMediaType(String type) {
    return new Endpoint(
        method,
        path,
        summary,
        parameters,
        bodyType,
        responseType,
        type,
        requiresFullAccess,
        handler);
  }

  Endpoint withFullAccessRequired() {
    return new Endpoint(
        method, path, summary, parameters, bodyType, responseType, mediaType, true, handler);
  }

  /**
   * Rejects unknown parameters, since ignoring a misspelled one would return the wrong jobs, and
   * then calls the handler.
   */
  public Object handleRequest(ApiRequest request) throws IOException {
    List<String> knownNames = parameters.stream().map(ApiParameter::getWireName).toList();
    for (String name : request.http().queryParamMap().keySet()) {
      if (!knownNames.contains(name)) {
        throw ApiException.badRequest(
            "there is no parameter \""
                + name
                + "\" here; it takes "
                + (knownNames.isEmpty() ? "none" : String.join(", ", knownNames)));
      }
    }
    return handler.handle(request);
  }
}
