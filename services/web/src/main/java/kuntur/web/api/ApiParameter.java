package kuntur.web.api;

import java.util.Locale;

/** Every query and path parameter of the REST API. */
enum ApiParameter {
  ID("string", "A job, such as 12.0. Where jobs are changed, a cluster too, such as 12."),
  NAME("string", "The machine's or the slot's name."),
  CONSTRAINT(
      "string",
      "A ClassAd expression that the ads must make true. For jobs, ids also work: 12.0, 13, 14.0-9."),
  ATTRIBUTES("string", "The attributes to return, separated by commas. By default, all."),
  EVALUATE("boolean", "Returns evaluated values instead of expressions."),
  LIMIT("integer", "The page size. The default is 100, and the maximum is 10000."),
  AFTER("string", "The `next` field of the previous page, or the id of the last event received."),
  SEARCH("string", "Text that the name must contain."),
  STATE("string", "A state that one of the machine's slots must be in."),
  MINUTES(
      "integer", "The trend's time range, in minutes. The default is 60, and the maximum is 1440."),
  FILE("string", "stdout (the default), stderr, or a file in the job's directory."),
  OFFSET(
      "integer",
      "The start offset, in bytes. The default is 0, and -1 selects the end of the file."),
  BYTES(
      "integer",
      "The maximum number of bytes to return. The default and the upper limit are 1048576.");

  final String type;
  final String description;

  ApiParameter(String type, String description) {
    this.type = type;
    this.description = description;
  }

  String getWireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
