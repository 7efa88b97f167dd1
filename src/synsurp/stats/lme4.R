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
  theta <- earlier$theta
  for (round in 1:10) {
    if (is.null(earlier$axes)) earlier$axes <- unit_axes(fn, theta)
    axes <- earlier$axes
    found <- minqa::bobyqa(
      0 * theta, function(offset) fn(theta + drop(axes %*% offset)),
      control = list(npt = 2 * length(par) + 1, rhobeg = 2, rhoend = 0.01)
    )
    theta <- theta + drop(axes %*% found$par)
    # The axes describe the deviance only near where they were taken.
    if (max(abs(axes %*% found$par)) < 0.05) break
    earlier$axes <- NULL
  }
  # The search ignores bounds, since a column of a Cholesky factor may change sign freely. Restore
  # them, and put on the boundary what is as good there, so that a singular fit shows as one.
  diagonal <- which(lower == 0)
  theta <- theta * ifelse(theta[diagonal] < 0, -1, 1)[cumsum(lower == 0)]
  for (at in diagonal[theta[diagonal] < 0.02]) {
    if (fn(replace(theta, at, 0)) < found$fval + 1e-3) theta[at] <- 0
  }
  # lmer reads the model from the last evaluation.
  list(par = theta, fval = fn(theta), feval = found$feval, conv = found$ierr, message = found$msg)
}

# lme4 sorts random terms by their number of levels, so parameters travel by name.
theta_names <- function(columns_by_term) {
  unlist(Map(
    function(group, columns) {
      paste(group, paste(columns, collapse = " "), seq_len(choose(length(columns) + 1, 2)))
    },
    names(columns_by_term), columns_by_term
  ), use.names = FALSE)
}

model_parts <- function(formula, data) {
  control <- lmerControl(check.rankX = "ignore", check.scaleX = "ignore")  # lme4.py has seen to both
  lFormula(formula, data, REML = FALSE, na.action = NULL, control = control)
}

outlines <- hashtab()
MOST_OUTLINES <- 32

# The parts that depend only on the formula and on each group's number of levels. lFormula would
# take half of a fit's time, so it sees each such pair once, and only each level's first row, with
# one row more for its check that levels repeat.
outline <- function(formula, data) {
  groups <- Filter(is.factor, data)
  key <- list(formula, lapply(groups, nlevels))
  if (is.null(outlines[[key]])) {
    if (numhash(outlines) >= MOST_OUTLINES) clrhash(outlines)
    is_first <- Reduce(`|`, lapply(groups, function(group) !duplicated(group)))
    outlines[[key]] <- model_parts(formula, data[is_first | cumsum(!is_first) == 1, ])
  }
  outlines[[key]]
}

# As model_parts, where each random term has one column.
scalar_model_parts <- function(formula, data) {
  parts <- outline(formula, data)
  random <- parts$reTrms
  parts$reTrms$Lambdat@x <- random$Lambdat@x + 0  # a copy, since lme4 writes into it
  data[["(Intercept)"]] <- 1
  by_row <- function(columns) as.vector(do.call(rbind, columns))
  parts$reTrms$Zt <- new(
    "dgCMatrix",
    i = by_row(lapply(data[names(random$cnms)], as.integer)) + head(random$Gp, -1) - 1L,
    p = length(random$cnms) * 0:nrow(data),
    x = by_row(data[unlist(random$cnms)]),
    Dim = c(nrow(random$Zt), nrow(data))
  )
  parts$reTrms$flist[] <- data[names(random$flist)]
  parts$X <- do.call(cbind, data[colnames(parts$X)])
  parts$fr <- model.frame(terms(parts$fr), data, na.action = NULL)
  parts
}

# What a deviance function gave last, which is at its start if it is new.
last_value <- function(deviance) {
  with(environment(deviance), resp$objective(pp$ldL2(), pp$ldRX2(), pp$sqrL(1)))
}

# The steps of lmer. `known` is an optimum found elsewhere, which counts if its deviance is lme4's.
mixed_model <- function(formula, data, earlier, known) {
  parts <- if (is.null(known)) model_parts(formula, data) else scalar_model_parts(formula, data)
  labels <- theta_names(parts$reTrms$cnms)
  theta <- unname(known$theta[labels])
  # mkLmerDevfun evaluates this theta. Its `start` only keeps it from guessing another.
  if (!is.null(known)) parts$reTrms$theta <- theta
  deviance <- mkLmerDevfun(parts$fr, parts$X, parts$reTrms, REML = FALSE, start = theta)
  start <- NULL
  if (!is.null(known) && abs((value <- last_value(deviance)) - known$deviance) < 1e-3) {
    found <- list(par = theta, fval = value, conv = 0)
  } else if (is.environment(earlier) && setequal(labels, names(earlier$theta))) {
    place <- match(labels, names(earlier$theta))
    start <- list2env(list(theta = unname(earlier$theta[place]), axes = earlier$axes[place, ]))
    found <- optimizeLmer(deviance, from_earlier(start), restart_edge = FALSE, calc.derivs = FALSE)
  } else {
    found <- optimizeLmer(deviance, "nloptwrap", restart_edge = TRUE, calc.derivs = FALSE)
  }
  model <- mkMerMod(environment(deviance), found, parts$reTrms, parts$fr, quote(lmer()))
  theta <- setNames(getME(model, "theta"), labels)
  columns <- parts$reTrms$cnms
  term <- rep(seq_along(columns), lengths(columns))
  is_within_term <- outer(term, term, "==")
  list(
    model = model,
    estimates = fixef(model, add.dropped = TRUE),
    modes = ranef(model, condVar = FALSE),
    varying = paste(names(columns)[term], unlist(columns)),
    covariance = replace(0 * is_within_term, is_within_term, unlist(VarCorr(model))),
    singular = isSingular(model),
    # With this frame for its parent, it would keep the whole model alive.
    search = if (length(theta) > 1) {
      list2env(list(theta = theta, axes = start$axes), parent = emptyenv())
    }
  )
}

plain_model <- function(formula, data) {
  model <- lm(formula, data)
  list(
    model = model, estimates = coef(model), varying = character(), covariance = numeric(),
    singular = FALSE, search = NULL
  )
}

fit_model <- function(formula, columns, groups, earlier, known) {
  warnings <- character()
  note <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  data <- as.data.frame(columns)
  data[groups] <- lapply(data[groups], function(code) {
    structure(as.integer(code) + 1L, levels = as.character(0:max(code)), class = "factor")
  })
  formula <- as.formula(formula, globalenv())  # this frame would live on in its outline
  fitted <- tryCatch(
    withCallingHandlers(
      if (length(groups)) mixed_model(formula, data, earlier, known) else plain_model(formula, data),
      warning = note
    ),
    error = identity
  )
  if (inherits(fitted, "error")) return(list(error = conditionMessage(fitted)))
  model <- fitted$model
  c(fitted[-1], list(
    log_likelihood = as.numeric(logLik(model)),
    errors = sqrt(diag(as.matrix(vcov(model, correlation = FALSE))))[names(fitted$estimates)],
    sigma = sigma(model),
    warnings = paste(warnings, collapse = "; ")
  ))
}
