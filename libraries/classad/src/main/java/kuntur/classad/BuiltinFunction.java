package kuntur.classad;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The built-in functions, with their names and minimum and maximum argument counts. {@link
 * BuiltinDispatcher} evaluates calls to them.
 */
enum BuiltinFunction {
  IS_UNDEFINED("isUndefined", 1, 1),
  IS_ERROR("isError", 1, 1),
  IS_STRING("isString", 1, 1),
  IS_INTEGER("isInteger", 1, 1),
  IS_REAL("isReal", 1, 1),
  IS_LIST("isList", 1, 1),
  IS_CLASSAD("isClassAd", 1, 1),
  IS_BOOLEAN("isBoolean", 1, 1),
  IS_ABS_TIME("isAbstime", 1, 1),
  IS_REL_TIME("isReltime", 1, 1),

  IF_THEN_ELSE("ifThenElse", 3, 3),
  EVAL("eval", 1, 1),
  DEBUG("debug", 1, 1),
  UNPARSE("unparse", 1, 1),
  UNRESOLVED("unresolved", 1, 2),
  EVAL_IN_EACH_CONTEXT("evalInEachContext", 2, 2),
  COUNT_MATCHES("countMatches", 2, 2),

  INT("int", 1, 1),
  REAL("real", 1, 1),
  STRING("string", 1, 1),
  BOOL("bool", 1, 1),
  FLOOR("floor", 1, 1),
  CEIL("ceil", 1, 1),
  CEILING("ceiling", 1, 1),
  ROUND("round", 1, 1),
  POW("pow", 2, 2),
  QUANTIZE("quantize", 2, 2),
  RANDOM("random", 0, 1),

  SIZE("size", 1, 1),
  SUM("sum", 1, 1),
  AVG("avg", 1, 1),
  MIN("min", 1, 1),
  MAX("max", 1, 1),
  MEMBER("member", 2, 2),
  IDENTICAL_MEMBER("identicalMember", 2, 2),
  ANY_COMPARE("anyCompare", 3, 3),
  ALL_COMPARE("allCompare", 3, 3),

  STRCAT("strcat", 0, Integer.MAX_VALUE),
  JOIN("join", 0, Integer.MAX_VALUE),
  TO_UPPER("toUpper", 1, 1),
  TO_LOWER("toLower", 1, 1),
  SUBSTR("substr", 2, 3),
  STRCMP("strcmp", 2, 2),
  STRICMP("stricmp", 2, 2),
  SPLIT("split", 1, 2),
  SPLIT_USER_NAME("splitUserName", 1, 1),
  SPLIT_SLOT_NAME("splitSlotName", 1, 1),
  VERSION_CMP("versioncmp", 2, 2),
  VERSION_LT("versionLT", 2, 2),
  VERSION_LE("versionLE", 2, 2),
  VERSION_GT("versionGT", 2, 2),
  VERSION_GE("versionGE", 2, 2),
  VERSION_EQ("versionEQ", 2, 2),
  VERSION_IN_RANGE("version_in_range", 3, 3),

  REGEXP("regexp", 2, 3),
  REGEXP_MEMBER("regexpMember", 2, 3),
  REGEXPS("regexps", 3, 4),
  REPLACE("replace", 3, 4),
  REPLACE_ALL("replaceAll", 3, 4),

  STRING_LIST_SIZE("stringListSize", 1, 2),
  STRING_LIST_SUM("stringListSum", 1, 2),
  STRING_LIST_AVG("stringListAvg", 1, 2),
  STRING_LIST_MIN("stringListMin", 1, 2),
  STRING_LIST_MAX("stringListMax", 1, 2),
  STRING_LIST_MEMBER("stringListMember", 2, 3),
  STRING_LIST_I_MEMBER("stringListIMember", 2, 3),
  STRING_LIST_SUBSET_MATCH("stringListSubsetMatch", 2, 3),
  STRING_LIST_I_SUBSET_MATCH("stringListISubsetMatch", 2, 3),
  STRING_LISTS_INTERSECT("stringListsIntersect", 2, 3),
  STRING_LIST_REGEXP_MEMBER("stringList_regexpMember", 2, 4),

  TIME("time", 0, 0),
  CURRENT_TIME("currentTime", 0, 0),
  TIME_ZONE_OFFSET("timeZoneOffset", 0, 0),
  DAY_TIME("dayTime", 0, 0),
  ABS_TIME("absTime", 0, 2),
  REL_TIME("relTime", 1, 1),
  GET_YEAR("getYear", 1, 1),
  GET_MONTH("getMonth", 1, 1),
  GET_DAY_OF_YEAR("getDayOfYear", 1, 1),
  GET_DAY_OF_MONTH("getDayOfMonth", 1, 1),
  GET_DAY_OF_WEEK("getDayOfWeek", 1, 1),
  GET_DAYS("getDays", 1, 1),
  GET_HOURS("getHours", 1, 1),
  GET_MINUTES("getMinutes", 1, 1),
  GET_SECONDS("getSeconds", 1, 1),
  SPLIT_TIME("splitTime", 1, 1),
  FORMAT_TIME("formatTime", 0, 2),
  INTERVAL("interval", 1, 1),

  ENV_V1_TO_V2("envV1ToV2", 1, 1),
  MERGE_ENVIRONMENT("mergeEnvironment", 0, Integer.MAX_VALUE),
  LIST_TO_ARGS("listToArgs", 1, 2),
  ARGS_TO_LIST("argsToList", 1, 2),
  USER_HOME("userHome", 1, 2),
  USER_MAP("userMap", 2, 4);

  private static final Map<String, BuiltinFunction> BY_LOWER_CASE_NAME = new HashMap<>();

  static {
    for (BuiltinFunction builtin : values()) {
      BY_LOWER_CASE_NAME.put(Bytes.toLowerCase(builtin.functionName), builtin);
    }
  }

  final String functionName;
  private final int minArguments;
  private final int maxArguments;

  BuiltinFunction(String functionName, int minArguments, int maxArguments) {
    this.functionName = functionName;
    this.minArguments = minArguments;
    this.maxArguments = maxArguments;
  }

  static @Nullable BuiltinFunction findByName(String name) {
    BuiltinFunction builtin = BY_LOWER_CASE_NAME.get(Bytes.toLowerCase(name));
    return builtin != null && builtin.isCaseSensitive() && !builtin.functionName.equals(name)
        ? null
        : builtin;
  }

  /**
   * HTCondor matches these function names case-sensitively. The quirk is preserved so that an
   * expression has the same value in both systems.
   */
  private boolean isCaseSensitive() {
    return this == VERSION_LT
        || this == VERSION_LE
        || this == VERSION_GT
        || this == VERSION_GE
        || this == VERSION_EQ;
  }

  boolean acceptsArgumentCount(int argumentCount) {
    return argumentCount >= minArguments && argumentCount <= maxArguments;
  }

  boolean readsClock(int argumentCount) {
    return switch (this) {
      case TIME, CURRENT_TIME, TIME_ZONE_OFFSET, DAY_TIME, ABS_TIME, FORMAT_TIME ->
          argumentCount == 0;
      default -> false;
    };
  }

  /** Returns whether static analysis cannot determine which attributes a call reads. */
  boolean isOpaque() {
    return this == EVAL || this == UNRESOLVED;
  }

  boolean isPure(int argumentCount) {
    return switch (this) {
      case UNPARSE, EVAL_IN_EACH_CONTEXT, COUNT_MATCHES, USER_HOME, USER_MAP, REL_TIME, RANDOM ->
          false;
      default -> !isOpaque() && !readsClock(argumentCount);
    };
  }
}
