# The R half of lme4.py.
suppressPackageStartupMessages(library(lme4))

versions <- function() {
  packages <- c("base", "lme4", "Matrix")
  setNames(vapply(packages, function(name) format(packageVersion(name)), ""), c("R", packages[-1]))
}

# Axes along which the deviance rises by about 1/2 for a unit step from `par`.
unit_axes <- function(deviance, par, step = 1e-3) {
  moves <- diag(step, length(par))
  centre <- deviance(par)
  up <- apply(moves, 2, function(move) deviance(par + move))
  down <- apply(moves, 2, function(move) deviance(par - move))
  hessian <- diag(up + down - 2 * centre)
  for (j in seq_along(par)) for (i in seq_len(j - 1)) {
    both <- deviance(par + moves[, i] + moves[, j])
    hessian[i, j] <- hessian[j, i] <- both - up[i] - up[j] + centre
  }
  shape <- eigen(hessian / step^2, symmetric = TRUE)
  shape$vectors %*% diag(1 / sqrt(pmax(abs(shape$values), 100)))  # no step longer than 0.1
}

# An optimiser for lmer that starts where a similar fit ended. In the unit axes the deviance is
# nearly a sphere, which BOBYQA descends in a fraction of its usual evaluations.
from_earlier <- function(earlier) function(fn, par, lower, upper, control) {
  if (is.null(earlier$axes)) earlier$axes <- unit_axes(fn, earlier$theta)
  theta_at <- function(offset) earlier$theta + drop(earlier$axes %*% offset)
  found <- minqa::bobyqa(
    0 * earlier$theta, function(offset) fn(theta_at(offset)),
    control = list(npt = 2 * length(par) + 1, rhobeg = 2, rhoend = 0.01)
  )
  # The search ignores bounds, since a column of a Cholesky factor may change sign freely. Restore
  # them, and put on the boundary what is as good there, so that a singular fit shows as one.
  diagonal <- which(lower == 0)
  theta <- theta_at(found$par)
  theta <- theta * ifelse(theta[diagonal] < 0, -1, 1)[cumsum(lower == 0)]
  for (at in diagonal[theta[diagonal] < 0.02]) {
    if (fn(replace(theta, at, 0)) < found$fval + 1e-3) theta[at] <- 0
  }
  # lmer reads the model from the last evaluation.
  list(par = theta, fval = fn(theta), feval = found$feval, conv = found$ierr, message = found$msg)
}

fit_model <- function(formula, columns, groups, earlier) {
  warnings <- character()
  note <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  data <- as.data.frame(columns)
  data[groups] <- lapply(data[groups], function(code) factor(as.integer(code)))
  control <- lmerControl(
    optimizer = if (is.environment(earlier)) from_earlier(earlier) else "nloptwrap",
    restart_edge = !is.environment(earlier),
    calc.derivs = FALSE, check.conv.singular = "ignore", check.rankX = "silent.drop.cols"
  )
  model <- tryCatch(
    withCallingHandlers(
      lmer(as.formula(formula), data, REML = FALSE, control = control),
      warning = note
    ),
    error = identity
  )
  if (inherits(model, "error")) return(list(error = conditionMessage(model)))
  theta <- getME(model, "theta")
  estimates <- fixef(model, add.dropped = TRUE)
  list(
    log_likelihood = as.numeric(logLik(model)),
    estimates = estimates,
    errors = sqrt(diag(as.matrix(vcov(model, correlation = FALSE))))[names(estimates)],
    sigma = sigma(model),
    intercepts = lapply(ranef(model, condVar = FALSE), `[[`, "(Intercept)"),
    singular = isSingular(model),
    warnings = paste(warnings, collapse = "; "),
    search = if (length(theta) > 1) list2env(list(theta = theta, axes = earlier$axes))
  )
}
