package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.ArrayList;
import java.util.List;
import kuntur.classad.EvaluationContext.Definition;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.RootAttribute;
import kuntur.classad.Expr.Select;
import kuntur.classad.Value.AdValue;
import kuntur.classad.Value.ListValue;
import kuntur.classad.Value.Str;
import kuntur.classad.regex.Regex;

/** Functions that treat expressions as data. */
final class ReflectionFunctions {
  private ReflectionFunctions() {}

  static Value eval(Expr source, EvaluationContext evaluation, EvaluationScope scope) {
    String text =
        ConversionFunctions.convertToString(evaluation.evaluate(source, scope), evaluation);
    if (text == null || !evaluation.consumeSteps(text.length())) {
      return ERROR;
    } else if (!evaluation.hasStackHeadroom()) {
      return evaluation.abort();
    }
    try {
      return evaluation.evaluate(Expr.parse(text), scope);
    } catch (SyntaxException _) {
      return ERROR;
    }
  }

  /**
   * Returns the source text of an attribute of the current ad, or "" if that ad does not define it.
   */
  static Value unparse(Expr reference, EvaluationContext evaluation, EvaluationScope scope) {
    if (!isReference(reference)) {
      return ERROR;
    }
    Expr definition =
        reference instanceof Attribute(AttributeName name)
            ? evaluation.readAttribute(name, scope)
            : null;
    return definition == null ? Value.of("") : evaluation.unparse(definition, ExprSyntax.INDENTED);
  }

  /** Lists an attribute's unresolved references, or tests them against a pattern. */
  static Value findUnresolved(
      List<Expr> arguments, EvaluationContext evaluation, EvaluationScope scope) {
    if (!isReference(arguments.getFirst())) {
      return ERROR;
    }
    Definition definition = evaluation.findDefinition(arguments.getFirst(), scope);
    if (definition == null) {
      return UNDEFINED;
    }
    evaluation.reportEntireAdRead(definition.scope().getRoot());
    References references = References.ofDefinition(definition);
    evaluation.consumeSteps(references.getVisitedNodeCount());
    List<String> names = new ArrayList<>(references.other());
    EvaluationScope targetScope = definition.scope().getRoot().targetScope;
    // As in HTCondor, the target ad resolves TARGET.name but not an unqualified name.
    names.removeIf(name ->
        targetScope != null
            && !references.getOwn().contains(name)
            && evaluation.readAttribute(AttributeName.of(name), targetScope) != null);
    if (arguments.size() == 1) {
      return evaluation.createString(String.join(",", names));
    }
    Regex regex =
        evaluation.evaluate(arguments.get(1), scope) instanceof Str(String pattern)
            ? RegexFunctions.compile(pattern, "i", evaluation)
            : null;
    return regex == null
        ? ERROR
        : Value.of(
            names.stream()
                .anyMatch(name -> RegexFunctions.testMatch(regex, name, evaluation) == TRUE));
  }

  /** Evaluates an expression, or the attribute that it names, inside each ad of a list. */
  static Value evaluateInEachContext(
      BuiltinFunction function,
      List<Expr> arguments,
      EvaluationContext evaluation,
      EvaluationScope scope) {
    Definition definition = evaluation.findDefinition(arguments.getFirst(), scope);
    Expr expr = definition == null ? arguments.getFirst() : definition.expr();
    // HTCondor continues in the scope where it found the name.
    EvaluationScope callerScope = definition == null ? scope : definition.scope();
    Value contexts = evaluation.evaluate(arguments.get(1), callerScope);
    boolean isCount = function == BuiltinFunction.COUNT_MATCHES;
    if (!(contexts instanceof ListValue list)) {
      return contexts != UNDEFINED ? ERROR : isCount ? Value.of(0) : UNDEFINED;
    }
    List<Value> results = new ArrayList<>();
    for (Expr item : list.getItems()) {
      Value context = evaluation.evaluateItem(item, list, callerScope);
      results.add(
          context instanceof AdValue ad
              ? evaluation.evaluate(expr, ad.scope.withInheritedTarget())
              : context == UNDEFINED ? UNDEFINED : ERROR);
    }
    return isCount
        ? Value.of(results.stream().filter(Value::isTrue).count())
        : evaluation.createList(results);
  }

  private static boolean isReference(Expr expr) {
    return expr instanceof Attribute || expr instanceof Select || expr instanceof RootAttribute;
  }
}
