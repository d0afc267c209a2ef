package kuntur.classad;

import static kuntur.classad.Value.ERROR;
import static kuntur.classad.Value.TRUE;
import static kuntur.classad.Value.UNDEFINED;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import kuntur.classad.Expr.AdExpr;
import kuntur.classad.Expr.Attribute;
import kuntur.classad.Expr.Binary;
import kuntur.classad.Expr.Call;
import kuntur.classad.Expr.Conditional;
import kuntur.classad.Expr.ListExpr;
import kuntur.classad.Expr.Parenthesized;
import kuntur.classad.Expr.RootAttribute;
import kuntur.classad.Expr.Select;
import kuntur.classad.Expr.Subscript;
import kuntur.classad.Expr.Unary;
import kuntur.classad.Value.AdValue;
import kuntur.classad.Value.ListValue;
import org.jspecify.annotations.Nullable;

/**
 * The state of one expression evaluation, including its step budget.
 *
 * <p>A reference cycle or an exhausted budget aborts the evaluation: every later node evaluates to
 * {@code error}, so that not even {@code isError} can produce a valid result from it.
 */
final class EvaluationContext {
  private static final Expr TIME_CALL = new Call("time", List.of());

  final Evaluator evaluator;
  private final @Nullable AttributeReadListener listener;
  private long remainingSteps = ClassAdLimits.MAX_STEPS;
  private int depth;
  private boolean aborted;

  /**
   * The scope in which {@link #findInScopeChain} last found a name. A field, to avoid an allocation
   * for each reference.
   */
  private EvaluationScope lastFoundScope = EvaluationScope.DETACHED;

  /** An attribute's expression, and the ad that holds it. */
  record Definition(Expr expr, EvaluationScope scope) {}

  EvaluationContext(Evaluator evaluator, @Nullable AttributeReadListener listener) {
    this.evaluator = evaluator;
    this.listener = listener;
  }

  Value evaluateAndRecover(Expr expr, EvaluationScope scope) {
    Value value = evaluate(expr, scope);
    return clearAbort() ? ERROR : value;
  }

  Value evaluate(Expr expr, EvaluationScope scope) {
    if (expr instanceof Literal literal) {
      return literal;
    }
    if (aborted || --remainingSteps < 0 || depth >= ClassAdLimits.MAX_EVALUATION_DEPTH) {
      return abort();
    }
    depth++;
    Value value =
        switch (expr) {
          case Binary binary -> evaluateBinary(binary, scope);
          case Attribute attribute -> evaluateUnqualified(attribute.name(), scope);
          case Select select -> evaluateSelect(select, scope);
          case Parenthesized group -> evaluate(group.inner(), scope);
          case Call call -> BuiltinDispatcher.evaluateCall(call, this, scope);
          case Unary unary ->
              OperatorEvaluator.apply(unary.operator(), evaluate(unary.operand(), scope));
          case Conditional conditional ->
              evaluateConditional(
                  conditional.condition(), conditional.whenTrue(), conditional.whenFalse(), scope);
          case Subscript subscript ->
              evaluateSubscript(
                  evaluate(subscript.base(), scope), evaluate(subscript.index(), scope));
          case ListExpr list -> new ListValue(list.items(), scope);
          case AdExpr nested -> new AdValue(scope.createNested(nested.ad()));
          // With two ads, the outermost ad is the match pair itself, which has no attributes.
          case RootAttribute root ->
              scope.getRoot().targetScope == null
                  ? evaluateMember(root.name(), scope.getRoot())
                  : UNDEFINED;
          case Literal literal -> literal;
        };
    depth--;
    return value;
  }

  Value evaluateConditional(Expr condition, Expr whenTrue, Expr whenFalse, EvaluationScope scope) {
    Literal truth = OperatorEvaluator.toCondition(evaluate(condition, scope));
    return truth instanceof Value.Bool
        ? evaluate(truth == TRUE ? whenTrue : whenFalse, scope)
        : truth;
  }

  private Value evaluateBinary(Binary binary, EvaluationScope scope) {
    BinaryOp operator = binary.operator();
    Value left = evaluate(binary.left(), scope);
    Value shortCircuitResult = OperatorEvaluator.findShortCircuitResult(operator, left);
    return shortCircuitResult != null
        ? shortCircuitResult
        : applyOperator(operator, left, evaluate(binary.right(), scope));
  }

  /** Applies an operator, and charges the budget for any strings that it compares. */
  Value applyOperator(BinaryOp operator, Value left, Value right) {
    if (left instanceof Value.Str a
        && right instanceof Value.Str b
        && !consumeTextSteps((long) a.value().length() + b.value().length())) {
      return ERROR;
    }
    return OperatorEvaluator.apply(operator, left, right);
  }

  private Value evaluateUnqualified(AttributeName name, EvaluationScope scope) {
    Expr expr = findUnqualified(name, scope);
    return expr != null ? evaluate(expr, lastFoundScope) : evaluateKeyword(name, scope);
  }

  private Value evaluateMember(AttributeName name, EvaluationScope scope) {
    Expr expr = findInScopeChain(name, scope);
    return expr != null ? evaluate(expr, lastFoundScope) : evaluateKeyword(name, scope);
  }

  private Value evaluateSelect(Select select, EvaluationScope scope) {
    EvaluationScope namedScope = resolveKeywordBase(select, scope);
    return namedScope != null
        ? evaluateMember(select.name(), namedScope)
        : selectFromValue(evaluate(select.base(), scope), select.name(), scope);
  }

  private Value selectFromValue(Value base, AttributeName name, EvaluationScope scope) {
    if (base instanceof AdValue ad) {
      return evaluateMember(name, ad.scope);
    } else if (base instanceof ListValue list && consumeSteps(list.getItems().size())) {
      List<Value> selected = new ArrayList<>();
      for (Expr item : list.getItems()) {
        selected.add(evaluate(new Select(item, name), getItemScope(item, list, scope)));
      }
      return createList(selected) instanceof ListValue result
          ? new ListValue(result.getItems(), scope)
          : ERROR;
    }
    return base == UNDEFINED ? UNDEFINED : ERROR;
  }

  /**
   * Returns the scope that {@code MY.} or {@code TARGET.} names, without allocating an ad value.
   */
  private @Nullable EvaluationScope resolveKeywordBase(Select select, EvaluationScope scope) {
    return select.base() instanceof Attribute base
            && base.name().keyword != AttributeName.Keyword.NONE
            && findInScopeChain(base.name(), scope) == null
        ? resolveKeywordScope(base.name(), scope)
        : null;
  }

  private Value evaluateSubscript(Value base, Value index) {
    if (aborted || base == ERROR || index == ERROR) {
      return ERROR;
    } else if (base == UNDEFINED || index == UNDEFINED) {
      return UNDEFINED;
    } else if (base instanceof AdValue ad
        && index instanceof Value.Str(String name)
        && consumeTextSteps(name.length())) {
      Expr expr = readAttribute(AttributeName.of(name), ad.scope);
      return expr == null ? UNDEFINED : evaluateAndRecover(expr, ad.scope);
    } else if (base instanceof ListValue list
        && index instanceof Value.Int(long i)
        && i >= 0
        && i < list.getItems().size()) {
      return evaluateAndRecover(list.getItems().get((int) i), list.scope);
    }
    return ERROR;
  }

  /**
   * Returns the definition that {@code reference} resolves to, or null if it is not a reference or
   * names no attribute.
   */
  @Nullable Definition findDefinition(Expr reference, EvaluationScope scope) {
    Expr expr = null;
    if (reference instanceof Attribute(AttributeName name)) {
      expr = findUnqualified(name, scope);
    } else if (reference instanceof RootAttribute(AttributeName name)) {
      expr = findInScopeChain(name, scope.getRoot());
    } else if (reference instanceof Select select) {
      EvaluationScope base = resolveKeywordBase(select, scope);
      if (base == null && evaluate(select.base(), scope) instanceof AdValue ad) {
        base = ad.scope;
      }
      expr = base == null ? null : findInScopeChain(select.name(), base);
    }
    return expr == null ? null : new Definition(expr, lastFoundScope);
  }

  private @Nullable Expr findUnqualified(AttributeName name, EvaluationScope scope) {
    Expr expr = findInScopeChain(name, scope);
    return expr == null && scope.targetScope != null && name.keyword == AttributeName.Keyword.NONE
        ? findInScopeChain(name, scope.targetScope)
        : expr;
  }

  private @Nullable Expr findInScopeChain(AttributeName name, EvaluationScope start) {
    for (EvaluationScope scope = start; scope != null; scope = scope.enclosing) {
      Expr expr = readAttribute(name, scope);
      if (expr != null) {
        lastFoundScope = scope;
        return expr;
      } else if (name.keyword != AttributeName.Keyword.NONE
          && name.keyword != AttributeName.Keyword.TARGET) {
        return null;
      }
      remainingSteps -= scope.enclosing == null ? 0 : 1;
    }
    return null;
  }

  /**
   * Looks up {@code name} in the ad of {@code scope} only, and reports the read to the listener.
   */
  @Nullable Expr readAttribute(AttributeName name, EvaluationScope scope) {
    if (listener != null && scope.side != null) {
      listener.onAttributeRead(scope.side, name);
    }
    return scope.ad.lookup(name);
  }

  private Value evaluateKeyword(AttributeName name, EvaluationScope scope) {
    if (name.keyword == AttributeName.Keyword.CURRENT_TIME) {
      return evaluate(TIME_CALL, scope);
    }
    EvaluationScope namedScope = resolveKeywordScope(name, scope);
    if (namedScope == null) {
      return UNDEFINED;
    }
    reportEntireAdRead(namedScope);
    return new AdValue(namedScope);
  }

  private static @Nullable EvaluationScope resolveKeywordScope(
      AttributeName name, EvaluationScope scope) {
    return switch (name.keyword) {
      case MY -> scope;
      case TARGET -> scope.getRoot().targetScope;
      case PARENT -> scope.enclosing;
      case ROOT -> scope.getRoot();
      case NONE, CURRENT_TIME -> null;
    };
  }

  void reportEntireAdRead(EvaluationScope scope) {
    if (listener != null && scope.side != null) {
      listener.onEntireAdRead(scope.side);
    }
  }

  /** Evaluates a list item for a function that was called in {@code callerScope}. */
  Value evaluateItem(Expr item, ListValue list, EvaluationScope callerScope) {
    return consumeSteps(1) ? evaluate(item, getItemScope(item, list, callerScope)) : ERROR;
  }

  /**
   * As in HTCondor, names in an item resolve in the caller's scope, but a nested ad or list keeps
   * the scope in which it was defined.
   */
  private static EvaluationScope getItemScope(
      Expr item, ListValue list, EvaluationScope callerScope) {
    return item instanceof AdExpr || item instanceof ListExpr ? list.scope : callerScope;
  }

  /**
   * Returns a computed list. The budget is charged for its fully expanded size, because items may
   * share subtrees.
   */
  Value createList(List<? extends Value> values) {
    ListValue list = Value.of(values);
    for (Expr item : list.getItems()) {
      if (!consumeTreeSteps(item, 0)) {
        return ERROR;
      }
    }
    return list;
  }

  private boolean consumeTreeSteps(Expr expr, int level) {
    if (level > ClassAdLimits.MAX_TREE_HEIGHT) {
      abort();
    }
    boolean withinBudget =
        consumeSteps(1)
            && (!(expr instanceof Value.Str(String text)) || consumeTextSteps(text.length()));
    List<Expr> children =
        expr instanceof AdExpr(ClassAd ad)
            ? ad.getEntries().stream().map(ClassAd.Entry::expr).toList()
            : expr.getChildren();
    for (int i = 0; withinBudget && i < children.size(); i++) {
      withinBudget = consumeTreeSteps(children.get(i), level + 1);
    }
    return withinBudget;
  }

  /** Returns a computed string, if it is within the limits. */
  Value createString(String text) {
    return text.length() <= ClassAdLimits.MAX_STRING_LENGTH && consumeTextSteps(text.length())
        ? Value.of(Bytes.normalize(text))
        : abort();
  }

  /**
   * Appends {@code suffix} to {@code text}. Aborts and returns false if that would exceed a limit.
   */
  boolean appendWithinLimits(StringBuilder text, String suffix) {
    if (text.length() + suffix.length() > ClassAdLimits.MAX_STRING_LENGTH
        || !consumeTextSteps(suffix.length() + (long) ClassAdLimits.CHARACTERS_PER_STEP)) {
      abort();
      return false;
    }
    text.append(suffix);
    return true;
  }

  Value unparse(Expr expr, ExprSyntax syntax) {
    if (aborted || !hasStackHeadroom()) {
      return abort();
    }
    String text = ExprUnparser.unparse(expr, syntax, ClassAdLimits.MAX_STRING_LENGTH);
    return consumeSteps(text.length() / 4) ? createString(text) : ERROR;
  }

  long readClockSeconds() {
    if (listener != null) {
      listener.onClockRead();
    }
    return evaluator.clock.instant().getEpochSecond();
  }

  RandomGenerator getRandomGenerator() {
    if (listener != null) {
      listener.onRandomRead();
    }
    return evaluator.random;
  }

  /** Subtracts {@code steps} from the budget, and returns whether the evaluation may continue. */
  boolean consumeSteps(long steps) {
    remainingSteps -= steps;
    aborted |= remainingSteps < 0;
    return !aborted;
  }

  boolean consumeTextSteps(long characterCount) {
    return consumeSteps(characterCount / ClassAdLimits.CHARACTERS_PER_STEP);
  }

  long getRemainingCharacterBudget() {
    return aborted ? 0 : remainingSteps * ClassAdLimits.CHARACTERS_PER_STEP;
  }

  /** Returns whether deeply recursive work, such as parsing, still fits on the stack. */
  boolean hasStackHeadroom() {
    return depth < ClassAdLimits.MAX_EVALUATION_DEPTH / 2;
  }

  Value abort() {
    aborted = true;
    return ERROR;
  }

  /**
   * Clears the aborted state, as a subscript does, unless the budget is exhausted. Returns whether
   * the evaluation was aborted.
   */
  private boolean clearAbort() {
    boolean wasAborted = aborted;
    aborted = remainingSteps < 0;
    return wasAborted;
  }
}
