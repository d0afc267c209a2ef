package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.FALSE;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.List;
import kuntur.classad.Value.AbsTime;
import kuntur.classad.Value.AdValue;
import kuntur.classad.Value.Bool;
import kuntur.classad.Value.Int;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Real;
import kuntur.classad.Value.RelTime;
import kuntur.classad.Value.Str;

/** Validates a call against {@link BuiltinFunction} and dispatches it to the implementation. */
final class BuiltinDispatcher {
  private BuiltinDispatcher() {}

  static Value evaluateCall(Expr.Call call, EvaluationContext evaluation, EvaluationScope scope) {
    BuiltinFunction builtin = call.function().builtin;
    List<Expr> exprs = call.arguments();
    if (builtin == null || !builtin.acceptsArgumentCount(exprs.size())) {
      return ERROR;
    }
    // These functions take unevaluated arguments. All others take values.
    return switch (builtin) {
      case IF_THEN_ELSE ->
          evaluation.evaluateConditional(exprs.get(0), exprs.get(1), exprs.get(2), scope);
      case EVAL -> ReflectionFunctions.eval(exprs.getFirst(), evaluation, scope);
      case UNPARSE -> ReflectionFunctions.unparse(exprs.getFirst(), evaluation, scope);
      case UNRESOLVED -> ReflectionFunctions.findUnresolved(exprs, evaluation, scope);
      case EVAL_IN_EACH_CONTEXT, COUNT_MATCHES ->
          ReflectionFunctions.evaluateInEachContext(builtin, exprs, evaluation, scope);
      case STRCAT -> StringFunctions.concatenate(exprs, evaluation, scope);
      case REL_TIME -> TimeFunctions.createRelativeTime(exprs.getFirst(), evaluation, scope);
      default -> {
        FunctionArguments args = new FunctionArguments(exprs, evaluation, scope);
        yield evaluation.consumeSteps(0) ? applyToValues(builtin, args) : ERROR;
      }
    };
  }

  private static Value applyToValues(BuiltinFunction builtin, FunctionArguments args) {
    return switch (builtin) {
      case IS_UNDEFINED -> Value.of(args.get(0) == UNDEFINED);
      case IS_ERROR -> Value.of(args.get(0) == ERROR);
      case IS_STRING -> Value.of(args.get(0) instanceof Str);
      case IS_INTEGER -> Value.of(args.get(0) instanceof Int);
      case IS_REAL -> Value.of(args.get(0) instanceof Real);
      case IS_LIST -> Value.of(args.get(0) instanceof ListValue);
      case IS_CLASSAD -> Value.of(args.get(0) instanceof AdValue);
      case IS_BOOLEAN -> Value.of(args.get(0) instanceof Bool);
      case IS_ABS_TIME -> Value.of(args.get(0) instanceof AbsTime);
      case IS_REL_TIME -> Value.of(args.get(0) instanceof RelTime);
      case DEBUG -> args.get(0);
      case INT -> ConversionFunctions.toInt(args.get(0));
      case REAL -> ConversionFunctions.toReal(args.get(0));
      case BOOL -> ConversionFunctions.toBool(args.get(0));
      case FLOOR, CEIL, CEILING, ROUND -> MathFunctions.round(builtin, args.get(0));
      case POW -> MathFunctions.pow(args.get(0), args.get(1));
      case QUANTIZE -> MathFunctions.quantize(args);
      case RANDOM -> MathFunctions.generateRandom(args);
      case SIZE -> ListFunctions.getSize(args);
      case SUM, AVG, MIN, MAX -> ListFunctions.aggregate(builtin, args);
      case MEMBER -> ListFunctions.testMembership(BinaryOp.EQUAL, args);
      case IDENTICAL_MEMBER -> ListFunctions.testMembership(BinaryOp.IS, args);
      case ANY_COMPARE -> ListFunctions.compareItems(TRUE, args);
      case ALL_COMPARE -> ListFunctions.compareItems(FALSE, args);
      case STRING, TO_UPPER, TO_LOWER -> StringFunctions.convert(builtin, args);
      case JOIN -> StringFunctions.join(args);
      case SUBSTR -> StringFunctions.extractSubstring(args);
      case STRCMP,
          STRICMP,
          VERSION_CMP,
          VERSION_LT,
          VERSION_LE,
          VERSION_GT,
          VERSION_GE,
          VERSION_EQ ->
          StringFunctions.compare(builtin, args);
      case VERSION_IN_RANGE -> StringFunctions.testVersionInRange(args);
      case SPLIT -> StringFunctions.split(args);
      case SPLIT_USER_NAME, SPLIT_SLOT_NAME -> StringFunctions.splitName(builtin, args);
      case REGEXP -> RegexFunctions.matchString(args);
      case REGEXP_MEMBER -> RegexFunctions.matchListMember(args);
      case REGEXPS -> RegexFunctions.substitute(args, "");
      case REPLACE -> RegexFunctions.substitute(args, "f");
      case REPLACE_ALL -> RegexFunctions.substitute(args, "fg");
      case STRING_LIST_REGEXP_MEMBER -> RegexFunctions.matchStringListMember(args);
      case STRING_LIST_SIZE, STRING_LIST_SUM, STRING_LIST_AVG, STRING_LIST_MIN, STRING_LIST_MAX ->
          StringListFunctions.aggregate(builtin, args);
      case STRING_LIST_MEMBER,
          STRING_LIST_I_MEMBER,
          STRING_LIST_SUBSET_MATCH,
          STRING_LIST_I_SUBSET_MATCH ->
          StringListFunctions.testContainment(builtin, args);
      case STRING_LISTS_INTERSECT -> StringListFunctions.testIntersection(args);
      case TIME -> Value.of(args.evaluation.readClockSeconds());
      case CURRENT_TIME, ABS_TIME -> TimeFunctions.createAbsoluteTime(args);
      case TIME_ZONE_OFFSET -> new RelTime(TimeFunctions.getCurrentTime(args).offsetSeconds());
      case DAY_TIME ->
          new RelTime(
              TimeLiteralFormat.toLocalDateTime(TimeFunctions.getCurrentTime(args))
                  .toLocalTime()
                  .toSecondOfDay());
      case GET_YEAR,
          GET_MONTH,
          GET_DAY_OF_YEAR,
          GET_DAY_OF_MONTH,
          GET_DAY_OF_WEEK,
          GET_DAYS,
          GET_HOURS,
          GET_MINUTES,
          GET_SECONDS ->
          TimeFunctions.getField(builtin, args.get(0));
      case SPLIT_TIME -> TimeFunctions.split(args);
      case FORMAT_TIME -> TimeFunctions.format(args);
      case INTERVAL ->
          ConversionFunctions.toInt(args.get(0)) instanceof Int(long seconds)
              ? Value.of(TimeLiteralFormat.formatDuration(seconds, false))
              : ERROR;
      case ENV_V1_TO_V2 -> ArgsEnvFunctions.convertEnvironmentToV2(args);
      case MERGE_ENVIRONMENT -> ArgsEnvFunctions.mergeEnvironment(args);
      case LIST_TO_ARGS -> ArgsEnvFunctions.convertListToArguments(args);
      case ARGS_TO_LIST -> ArgsEnvFunctions.convertArgumentsToList(args);
      case USER_HOME -> UserFunctions.findHomeDirectory(args);
      case USER_MAP -> UserFunctions.mapUser(args);
      case IF_THEN_ELSE,
          EVAL,
          UNPARSE,
          UNRESOLVED,
          EVAL_IN_EACH_CONTEXT,
          COUNT_MATCHES,
          STRCAT,
          REL_TIME ->
          throw new IllegalArgumentException(builtin + " takes its arguments unevaluated");
    };
  }
}
