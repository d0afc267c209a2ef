package kuntur.web.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.HttpStatus;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import kuntur.pool.CondorVersion;
import kuntur.pool.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Generates the OpenAPI document from the endpoints and their records, so that the two cannot
 * diverge.
 */
final class OpenApi {
  /**
   * The published schema names that differ from their records' names. Generated clients use them.
   */
  private static final Map<Class<?>, String> SCHEMA_NAMES =
      Map.ofEntries(
          Map.entry(JobAttemptList.class, "Attempts"),
          Map.entry(BatchPage.class, "Batches"),
          Map.entry(MachineHandler.EmptyBody.class, "Nothing"),
          Map.entry(JobMutationHandler.JobActionRequest.class, "Order"),
          Map.entry(PoolOverview.class, "Overview"),
          Map.entry(SlotPolicyResponse.class, "Policy"),
          Map.entry(SlotPage.class, "Slots"),
          Map.entry(JobQueryHandler.JobAnalysisResponse.class, "Why"),
          Map.entry(WorkflowGraph.class, "Workflow"),
          Map.entry(WorkflowList.class, "Workflows"));

  private static final Map<Class<?>, String> SIMPLE_TYPES =
      Map.of(
          String.class,
          "string",
          boolean.class,
          "boolean",
          int.class,
          "integer",
          long.class,
          "integer",
          Long.class,
          "integer",
          double.class,
          "number");

  private final ObjectNode document =
      JsonSerialization.MAPPER.createObjectNode().put("openapi", "3.1.0");

  ObjectNode generateDocument(List<Endpoint> endpoints) {
    document
        .putObject("info")
        .put("title", "Kuntur")
        .put("version", CondorVersion.KUNTUR)
        .put("description", "Ads are as condor_q -json writes them. Times are Unix seconds.");
    document.putArray("servers").addObject().put("url", RestApi.BASE_PATH);
    document.putArray("security").addObject().putArray("token");
    ObjectNode paths = document.putObject("paths");
    document
        .withObject("/components/securitySchemes/token")
        .put("type", "http")
        .put("scheme", "bearer")
        .put("description", "From: kuntur web -token");
    for (Endpoint endpoint : endpoints) {
      addOperation(
          endpoint,
          paths
              .withObjectProperty(endpoint.path())
              .putObject(endpoint.method().toLowerCase(Locale.ROOT)));
    }
    return document;
  }

  private void addOperation(Endpoint endpoint, ObjectNode operation) {
    operation.put("summary", endpoint.summary());
    operation.put(
        "operationId",
        endpoint.method().toLowerCase(Locale.ROOT)
            + endpoint.path().replaceAll("\\W+", "_").replaceFirst("_$", ""));
    ArrayNode parameters = operation.putArray("parameters");
    for (ApiParameter parameter : ApiParameter.values()) {
      boolean isInPath = endpoint.path().contains("{" + parameter.getWireName() + "}");
      if (isInPath || endpoint.parameters().contains(parameter)) {
        parameters
            .addObject()
            .put("name", parameter.getWireName())
            .put("in", isInPath ? "path" : "query")
            .put("required", isInPath)
            .put("description", parameter.description)
            .putObject("schema")
            .put("type", parameter.type);
      }
    }
    endpoint
        .bodyType()
        .filter(body -> body.getRecordComponents().length > 0)
        .ifPresent(
            body -> addContent(operation.putObject("requestBody"), Endpoint.JSON_MEDIA_TYPE, body));
    ObjectNode responses = operation.putObject("responses");
    addContent(
        responses.putObject("2XX").put("description", "Success"),
        endpoint.mediaType(),
        endpoint.responseType());
    for (ErrorCode code : ErrorCode.values()) {
      HttpStatus status = ApiException.toHttpStatus(code);
      addContent(
          responses
              .putObject(Integer.toString(status.getCode()))
              .put("description", status.getMessage()),
          Endpoint.JSON_MEDIA_TYPE,
          ApiException.Failure.class);
    }
    addContent(
        responses.putObject("default").put("description", "A failure, with its cause"),
        Endpoint.JSON_MEDIA_TYPE,
        ApiException.Failure.class);
  }

  private void addContent(ObjectNode parent, String mediaType, Class<?> type) {
    parent
        .putObject("content")
        .putObject(mediaType)
        .set(
            "schema",
            createSchema(mediaType.equals(Endpoint.JSON_MEDIA_TYPE) ? type : String.class));
  }

  private ObjectNode createSchema(AnnotatedType type) {
    ObjectNode schema = JsonSerialization.MAPPER.createObjectNode();
    if (type instanceof AnnotatedParameterizedType generic) {
      AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
      boolean isMap = ((ParameterizedType) generic.getType()).getRawType() == Map.class;
      schema
          .put("type", isMap ? "object" : "array")
          .set(
              isMap ? "additionalProperties" : "items",
              createSchema(arguments[arguments.length - 1]));
    } else {
      schema = createSchema((Class<?>) type.getType());
    }
    if (!type.isAnnotationPresent(Nullable.class)) {
      return schema;
    }
    ObjectNode nullableSchema = JsonSerialization.MAPPER.createObjectNode();
    nullableSchema.putArray("anyOf").add(schema).addObject().put("type", "null");
    return nullableSchema;
  }

  private ObjectNode createSchema(Class<?> type) {
    ObjectNode schema = JsonSerialization.MAPPER.createObjectNode();
    if (type.isEnum()) {
      ArrayNode constants = schema.put("type", "string").putArray("enum");
      Stream.of(type.getEnumConstants()).forEach(constant -> constants.add(constant.toString()));
      return schema;
    } else if (!type.isRecord()) {
      return schema.put("type", SIMPLE_TYPES.getOrDefault(type, "object"));
    }
    ObjectNode recordSchema =
        document
            .withObject("/components/schemas")
            .putObject(getSchemaName(type))
            .put("type", "object");
    for (RecordComponent field : type.getRecordComponents()) {
      recordSchema
          .withObjectProperty("properties")
          .set(field.getName(), createSchema(field.getAnnotatedType()));
    }
    return schema.put("$ref", "#/components/schemas/" + getSchemaName(type));
  }

  private static String getSchemaName(Class<?> type) {
    return SCHEMA_NAMES.getOrDefault(type, type.getSimpleName());
  }
}
