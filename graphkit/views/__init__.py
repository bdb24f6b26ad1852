"""What leaves a study: tables and exports."""
