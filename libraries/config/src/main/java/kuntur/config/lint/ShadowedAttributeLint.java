package kuntur.config.lint;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import kuntur.classad.BinaryOp;
import kuntur.classad.Expr;
import kuntur.classad.Value;
import kuntur.config.Diagnostic;
import kuntur.config.LogicalLine;

/**
 * Finds unqualified names that were intended to read the target ad, but are shadowed by an
 * attribute of the expression's own ad. Reading an own attribute is usually intended, so a name is
 * reported only if the target ad type is known to define it, or if it is tested for equality with a
 * constant or with itself.
 *
 * @param ownAttributes the attributes that the user added to the expression's own ad
 * @param targetAttributes the attributes that the target ad is known to define
 */
public record ShadowedAttributeLint(
    String ownAdType,
    Set<String> ownAttributes,
    String targetAdType,
    Set<String> targetAttributes) {
  public List<Diagnostic> checkExpression(Expr expr, LogicalLine line) {
    List<String> names = new ArrayList<>();
    collectShadowedNames(expr, names);
    List<Diagnostic> diagnostics = new ArrayList<>();
    for (String name : names) {
      diagnostics.add(
          line.createDiagnosticAtFragment(
              name,
              "the bare name %s reads the %s's own value, which hides the %s's"
                  .formatted(name, ownAdType, targetAdType),
              "write TARGET.%s for the %s's, or MY.%s if you mean this one"
                  .formatted(name, targetAdType, name)));
    }
    return diagnostics;
  }

  /** Returns whether {@code operator} is an equality or inequality test. */
  public static boolean isEquality(BinaryOp operator) {
    return operator.getPrecedence() == BinaryOp.EQUAL.getPrecedence();
  }

  private void collectShadowedNames(Expr expr, List<String> names) {
    if (expr instanceof Expr.Attribute attribute) {
      String name = attribute.name().toString();
      if (ownAttributes.contains(name) && targetAttributes.contains(name)) {
        names.add(name);
      }
    } else if (expr instanceof Expr.Binary binary && isEquality(binary.operator())) {
      checkComparison(binary.left().stripParentheses(), binary.right().stripParentheses(), names);
      checkComparison(binary.right().stripParentheses(), binary.left().stripParentheses(), names);
    }
    for (Expr child : expr.getChildren()) {
      collectShadowedNames(child, names);
    }
  }

  private void checkComparison(Expr operand, Expr otherOperand, List<String> names) {
    if (operand instanceof Expr.Attribute attribute
        && ownAttributes.contains(attribute.name().toString())) {
      boolean isSelfComparison =
          otherOperand.equals(operand)
              || (otherOperand instanceof Expr.Select select
                  && select.isMy()
                  && select.name().equals(attribute.name()));
      if (isSelfComparison
          || otherOperand instanceof Value.Str
          || otherOperand instanceof Value.Int) {
        names.add(attribute.name().toString());
      }
    }
  }
}
