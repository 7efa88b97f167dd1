"""The manual's tables of measurements. Each function yields the rows of one."""
